//! Describes one HTTP route.

use std::{borrow::Cow, fmt, sync::Arc};

use reqwest::Url;

use super::{Credential, address};
use crate::{Adapter, Endpoint, Error, Extra, Json, Request, Settings};

type DynAdapter = dyn Adapter + Send + Sync;
type Adjustment = dyn Fn(&mut Settings) + Send + Sync;

/// An adapter with the address, key and settings to use it with.
///
/// ```
/// # use tokenwire::{Client, Credential, Route, adapters::OpenAiChat};
/// let vllm = Route::new(OpenAiChat)
///     .name("vllm")
///     .base_url("https://llm.corp.example/v1")
///     .credential(Credential::env("VLLM_KEY"))
///     .settings(|settings| settings.retry.max_retries = 2);
/// let client = Client::builder().route(vllm).build()?;
/// # Ok::<(), tokenwire::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Route {
    adapter: Held,
    pub(crate) name: Cow<'static, str>,
    pub(crate) base_url: Option<String>,
    pub(super) credential: Option<Credential>,
    pub(super) key_header: Option<String>,
    pub(super) headers: Vec<(String, String)>,
    pub(super) secret_headers: Vec<(String, Credential)>,
    extra: Vec<Json<'static>>,
    adjustments: Vec<Arc<Adjustment>>,
    #[cfg(feature = "cache")]
    pub(super) cached: Option<bool>,
}

#[derive(Clone)]
enum Held {
    BuiltIn(&'static DynAdapter),
    Own(Arc<DynAdapter>),
}

impl Route {
    /// The adapter's own route: its name, its vendor's URL and its vendor's key variable.
    pub fn new(adapter: impl Adapter + Send + Sync + 'static) -> Self {
        Self::of(adapter.endpoint(), Held::Own(Arc::new(adapter)))
    }

    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        crate::adapters::ALL
            .iter()
            .map(|&adapter| Self::of(adapter.endpoint(), Held::BuiltIn(adapter)))
    }

    fn of(endpoint: &Endpoint, adapter: Held) -> Self {
        Self {
            adapter,
            name: endpoint.name.into(),
            base_url: None,
            credential: None,
            key_header: None,
            headers: Vec::new(),
            secret_headers: Vec::new(),
            extra: Vec::new(),
            adjustments: Vec::new(),
            #[cfg(feature = "cache")]
            cached: None,
        }
    }

    /// Gives the route another name.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into().into(), ..self }
    }

    /// Sends requests elsewhere. The vendor's default key follows only to its own host or to
    /// loopback; any other URL gets the [`credential`](Self::credential) given for it, or none.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Sets where the key comes from.
    pub fn credential(self, credential: Credential) -> Self {
        Self { credential: Some(credential), ..self }
    }

    /// Sends the key as the whole value of this header, in place of the adapter's way.
    pub fn key_header(self, name: impl Into<String>) -> Self {
        Self { key_header: Some(name.into()), ..self }
    }

    /// Sets a header on every request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets a header whose value is guarded like a key, such as a gateway's token.
    pub fn secret_header(mut self, name: impl Into<String>, value: Credential) -> Self {
        self.secret_headers.push((name.into(), value));
        self
    }

    /// Adds raw body fields to every request, below the request's own. See [`Extra`].
    pub fn extra(mut self, fields: impl Into<Json<'static>>) -> Self {
        self.extra.push(fields.into());
        self
    }

    /// Changes the client's settings for this route.
    pub fn settings(mut self, adjust: impl Fn(&mut Settings) + Send + Sync + 'static) -> Self {
        self.adjustments.push(Arc::new(adjust));
        self
    }

    /// Uses the client's response cache whatever the temperature, or never uses it.
    #[cfg(feature = "cache")]
    pub fn cached(self, cached: bool) -> Self {
        Self { cached: Some(cached), ..self }
    }

    /// The wire format.
    pub fn adapter(&self) -> &(dyn Adapter + Send + Sync) {
        match &self.adapter {
            Held::BuiltIn(adapter) => *adapter,
            Held::Own(adapter) => &**adapter,
        }
    }

    /// The base URL, with environment variables filled in.
    ///
    /// # Errors
    /// `INVALID_REQUEST` if it is not a URL, or needs a variable that is not set.
    pub fn url(&self) -> Result<Url, Error> {
        match &self.base_url {
            Some(url) => address::parse(url),
            None => address::home(self.adapter().endpoint().base_url),
        }
    }

    /// The environment variables in which the key is looked for.
    pub fn key_variables(&self) -> Vec<&str> {
        let is_sent = self.url().map_or(self.base_url.is_none(), |url| self.may_send_key(&url));
        match self.credential.as_ref().map(|credential| &credential.kind) {
            Some(super::credential::Kind::Env(name)) if is_sent => vec![name],
            None if is_sent => self.adapter().endpoint().key_env.into(),
            _ => Vec::new(),
        }
    }

    /// The same route, with nothing to look up before a request.
    #[cfg(feature = "testing")]
    pub(crate) fn without_secrets(self) -> Self {
        Self { secret_headers: Vec::new(), ..self.credential(Credential::none()) }
    }

    pub(super) fn encode(&self, request: &Request<'_>) -> Result<Vec<u8>, Error> {
        if self.extra.is_empty() {
            return Ok(self.adapter().encode_to_vec(request)?);
        }
        let mut whole = request.clone();
        let own =
            |fields: &Json<'static>| Extra { route: request.route.clone(), fields: fields.clone() };
        whole.extra = self.extra.iter().map(own).chain(request.extra.iter().cloned()).collect();
        Ok(self.adapter().encode_to_vec(&whole)?)
    }

    /// Whether raw fields may have changed what the request's options say.
    #[cfg(feature = "cache")]
    pub(super) fn has_extra(&self, request: &Request<'_>) -> bool {
        !self.extra.is_empty() || request.extra.iter().any(|extra| extra.route == request.route)
    }

    /// Whether the named key, or else the vendor's default one, may go to `url`.
    pub(super) fn may_send_key(&self, url: &Url) -> bool {
        let home = || address::home(self.adapter().endpoint().base_url).ok();
        match &self.credential {
            Some(named) => named.may_go_to(url),
            None => self.base_url.is_none() || address::may_follow(home().as_ref(), url),
        }
    }

    pub(super) fn adjust(&self, mut settings: Settings) -> Settings {
        self.adjustments.iter().for_each(|adjust| adjust(&mut settings));
        settings
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Route");
        fields.field("name", &self.name).field("adapter", &self.adapter().endpoint().name);
        fields.finish_non_exhaustive()
    }
}
