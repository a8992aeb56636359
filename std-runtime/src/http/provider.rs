//! Prepares a route's requests, and starts them.

use std::{fmt, sync::Arc};

use bytes::Bytes;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};

use super::credential::{self, sensitive};
use super::{
    Prepared, Route, Secrets, Transport, address, clocks, reader::Reader, response::Response,
};
use crate::{
    Assembler, Auth, BoxFuture, Call, ChunkStream, Decoder, Error, Provider, RetryPolicy, Settings,
};

const USER_AGENT: &str = concat!("tokenwire/", env!("CARGO_PKG_VERSION"));

/// What all the routes of a client have in common.
pub(crate) struct Shared {
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) settings: Settings,
    pub(crate) application: Option<String>,
    #[cfg(feature = "cache")]
    pub(crate) cache: Option<crate::Cache>,
}

/// A [`Route`] on a client's connections. [`Client::provider`](crate::Client::provider) makes one.
///
/// By itself it tries each call once.
#[derive(Clone)]
pub struct HttpProvider(pub(super) Arc<Bound>);

pub(super) struct Bound {
    pub(super) route: Route,
    pub(super) settings: Settings,
    pub(super) shared: Arc<Shared>,
}

impl HttpProvider {
    pub(crate) fn new(route: Route, shared: Arc<Shared>) -> Self {
        Self(Arc::new(Bound { settings: route.adjust(shared.settings), route, shared }))
    }

    /// The HTTP request for a call, with its key looked up. Nothing is sent.
    ///
    /// # Errors
    /// `UNSUPPORTED`, `INVALID_REQUEST`, `MISSING_CREDENTIAL` or `INVALID_CREDENTIAL`.
    pub async fn prepare(&self, call: &Call) -> Result<Prepared, Error> {
        let (route, request) = (&self.0.route, call.request());
        if request.model.is_empty() {
            return Err(Error::invalid(format!("name a model, as in `{}/MODEL`", route.name)));
        }
        let body = route.encode(request)?;
        let base = route.url()?;
        let url = address::join(base.clone(), route.adapter().endpoint().path, &request.model)?;
        let mut prepared = self.0.prepare(Method::POST, &base, url, body.into()).await?;
        if let Some((parent, state)) = call.trace_context.as_deref() {
            set(&mut prepared.headers, "traceparent", parent)?;
            state.iter().try_for_each(|state| set(&mut prepared.headers, "tracestate", state))?;
        }
        Ok(prepared)
    }

    async fn open(self, call: Call) -> Result<ChunkStream, Error> {
        let Bound { route, settings, shared } = &*self.0;
        #[cfg_attr(not(feature = "cache"), expect(unused_mut))]
        let mut verdict = None;
        let response = Response::to(self.prepare(&call).await?, settings, |prepared| {
            #[cfg(feature = "cache")]
            if let Some(cache) = &shared.cache
                && call.cached.or(route.cached).unwrap_or_else(|| {
                    cache.takes(call.request(), route.has_extra(call.request()), &prepared.body)
                })
            {
                let name = route.adapter().endpoint().name;
                let (frames, keep) = cache.send(name, prepared, shared.transport.clone());
                verdict = Some(keep);
                return frames;
            }
            shared.transport.send(prepared)
        });
        let decoder = Decoder::new(route.adapter().dialect()).options(settings.decode);
        let assembler = Assembler::new(&call.request().route, &call.request().model);
        Ok(ChunkStream::from_source(Reader::new(response, decoder, assembler, verdict)))
    }
}

impl Provider for HttpProvider {
    fn name(&self) -> &str {
        &self.0.route.name
    }

    fn stream(&self, call: Call) -> ChunkStream {
        ChunkStream::from_future(self.clone().open(call))
    }

    fn models(&self) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        Box::pin(super::models::list(&self.0))
    }

    fn retry_policy(&self) -> Option<RetryPolicy> {
        Some(self.0.settings.retry)
    }
}

impl fmt::Debug for HttpProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpProvider").field(&self.0.route).finish()
    }
}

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
        let mut request = Prepared { method, url, headers, body, secrets, keyless: None };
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
        if !named.map_or_else(|| self.route.is_trusted(base), |named| named.may_go_to(base)) {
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

fn set(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), Error> {
    let invalid = |_| Error::invalid(format!("{name:?} cannot name a header"));
    headers.insert(HeaderName::try_from(name).map_err(invalid)?, sensitive(name, value)?);
    Ok(())
}
