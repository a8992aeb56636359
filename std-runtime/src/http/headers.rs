//! Gives a request its headers.

use bytes::Bytes;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};

use super::{Prepared, Secrets, clocks, provider::Bound};
use crate::Error;

const USER_AGENT: &str = concat!("tokenwire/", env!("CARGO_PKG_VERSION"));

impl Bound {
    /// A request to `url`, which belongs to the route's `base` URL.
    pub(super) async fn prepare(
        &self,
        method: Method,
        base: &Url,
        url: Url,
        body: Bytes,
    ) -> Result<Prepared, Error> {
        let (headers, secrets) = (self.headers(&method)?, Secrets::default());
        let mut request =
            Prepared { method, url, headers, body, secrets, keyless: None, added_path: None };
        let limit = self.settings.timeouts.first_byte_limit();
        let late = |_| clocks::ran_out("first-byte", "the credential was not found within", limit);
        let authorizing = self.route.authorize(&mut request, base);
        tokio::time::timeout(limit, authorizing).await.map_err(late)??;
        Ok(request)
    }

    fn headers(&self, method: &Method) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::with_capacity(8);
        if method == Method::POST {
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        // A compressor holds tokens back until it has enough of them.
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        for (name, value) in self.route.adapter().endpoint().headers {
            set(&mut headers, name, value)?;
        }
        let mut application = self.shared.application.as_ref();
        for (name, value) in &self.route.headers {
            match name.eq_ignore_ascii_case("user-agent") {
                true => application = Some(value),
                false => set(&mut headers, name, value)?,
            }
        }
        match application {
            Some(name) => set(&mut headers, "user-agent", &format!("{name} {USER_AGENT}"))?,
            None => drop(headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT))),
        }
        Ok(headers)
    }
}

/// Sets a header as sensitive, so that `Debug` and HTTP/2's header table leave it out.
pub(super) fn set(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), Error> {
    let bad_name = |_| Error::invalid(format!("{name:?} cannot name a header"));
    let bad_value = |_| Error::invalid(format!("the value of `{name}` cannot be sent in a header"));
    let name = HeaderName::try_from(name).map_err(bad_name)?;
    let mut value = HeaderValue::from_str(value).map_err(bad_value)?;
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(())
}
