//! Gives a request the key and the secret headers that may go with it.

use reqwest::Url;

use super::{Prepared, Route, address, credential, headers::set};
use crate::{Auth, Error};

impl Route {
    /// `base` is this route's base URL, which decides what may be sent.
    pub(super) async fn authorize(&self, request: &mut Prepared, base: &Url) -> Result<(), Error> {
        for (name, value) in self.secret_headers.iter().filter(|(_, v)| v.may_go_to(base)) {
            if let Some(secret) = value.lookup().await? {
                set(&mut request.headers, name, &secret)?;
                request.secrets.0.push(secret);
            }
        }
        let endpoint = self.adapter().endpoint();
        let named = self.credential.as_ref();
        if !self.may_send_key(base) {
            request.keyless = Some("no key was sent, since none was named for this URL".into());
            return Ok(());
        }
        let found = |name: &&str| credential::from_env(name).transpose();
        let key = match named {
            Some(named) => named.lookup().await?,
            None => endpoint.key_env.iter().find_map(found).transpose()?,
        };
        if let Some(key) = key {
            match (self.key_header.as_deref(), endpoint.auth) {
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
