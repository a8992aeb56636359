//! Where a route's requests go. This is only data: the caller does the I/O.

/// A route's name, address and way of authenticating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// The route's name, as in `name/model`.
    pub name: &'static str,
    /// The vendor's own URL. `${NAME}` and `${NAME:-default}` stand for environment variables.
    pub base_url: &'static str,
    /// What follows the base URL. `{model}` stands for the model's name, percent-encoded.
    pub path: &'static str,
    /// The environment variables that may hold the key, in order. A local server has none.
    pub key_env: &'static [&'static str],
    /// How a key is sent.
    pub auth: Auth,
    /// Headers that every request carries.
    pub headers: &'static [(&'static str, &'static str)],
    /// How to list the models, if the vendor can.
    pub models: Option<ModelListing>,
}

/// How a key is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Auth {
    /// As `Authorization: Bearer KEY`.
    Bearer,
    /// As the whole value of this header.
    Header(&'static str),
    /// As a bearer token; with no key, the request is signed for this AWS service instead.
    BearerOrSigV4(&'static str),
}

/// How a `GET` lists a vendor's models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelListing {
    /// A URL reference, resolved against the base URL with a slash added: `models`, `/v1/models`.
    pub path: &'static str,
    /// The key of the array of models in the response; empty if the response is that array.
    pub list: &'static str,
    /// The key of each model's name.
    pub id: &'static str,
    /// What to remove from the start of each name.
    pub strip_prefix: &'static str,
    /// The key of the response's cursor, and the query parameter that asks for the page after it.
    pub cursor: Option<(&'static str, &'static str)>,
    /// The key of a flag that is false on the last page, where that page has a cursor too.
    pub more: Option<&'static str>,
}
