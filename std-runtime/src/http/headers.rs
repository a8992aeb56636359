//! Gives a request its headers, and the key that may go with it.

use bytes::Bytes;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};

use super::{Prepared, Secrets, address, clocks, credential, provider::Bound};
use crate::{Auth, Error};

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
        tokio::time::timeout(limit, self.authorize(&mut request, base)).await.map_err(late)??;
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

    async fn authorize(&self, request: &mut Prepared, base: &Url) -> Result<(), Error> {
        for (name, value) in self.route.secret_headers.iter().filter(|(_, v)| v.may_go_to(base)) {
            if let Some(secret) = value.lookup().await? {
                set(&mut request.headers, name, &secret)?;
                request.secrets.0.push(secret);
            }
        }
        let endpoint = self.route.adapter().endpoint();
        let named = self.route.credential.as_ref();
        if !self.route.may_send_key(base) {
            request.keyless = Some("no key was sent, since none was named for this URL".into());
            return Ok(());
        }
        let found = |name: &&str| credential::from_env(name).transpose();
        let key = match named {
            Some(named) => named.lookup().await?,
            None => endpoint.key_env.iter().find_map(found).transpose()?,
        };
        if let Some(key) = key {
            match (self.route.key_header.as_deref(), endpoint.auth) {
                (Some(name), _) | (None, Auth::Header(name)) => {
                    set(&mut request.headers, name, &key)
                }
                _ => set(&mut request.headers, "authorization", &format!("Bearer {key}")),
            }?;
            request.secrets.0.push(key);
            return Ok(());
        }
        #[cfg(feature = "sigv4")]
        if super::sigv4::sign(request, endpoint.auth, named).await? {
            return Ok(());
        }
        if named.is_some() || endpoint.key_env.is_empty() {
            return Ok(());
        }
        let mut variables = endpoint.key_env.join(" or ");
        if let Auth::BearerOrSigV4(_) = endpoint.auth {
            variables += match cfg!(feature = "sigv4") {
                true => ", or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
                false => ", or build with the `sigv4` feature to use AWS credentials",
            };
        }
        // A local server, or one that is reached without TLS, usually wants no key.
        if base.scheme() == "https" && !address::is_loopback(base) {
            return Err(credential::missing(&variables));
        }
        request.keyless = Some(format!("no key was sent: set {variables}"));
        Ok(())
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
