//! The transport that reaches the network, through reqwest.

use std::task::{Context, Poll, ready};
use std::{error::Error as _, io, pin::Pin, sync::Arc, sync::OnceLock, time::Duration};

use futures_util::Stream;
use http_body::Body;

use super::{Frame, Frames, Head, Prepared, Transport, address, pump};
use crate::{BoxFuture, Error, ErrorCode};

type Pool = Result<reqwest::Client, Error>;

pub(crate) struct Network {
    connect_timeout: Duration,
    /// Built on first use, since reading the system's TLS roots takes milliseconds.
    remote: OnceLock<Pool>,
    /// For plain HTTP on loopback: no roots to read, and no proxy to show a key to.
    local: OnceLock<Pool>,
}

impl Network {
    pub(crate) fn new(
        connect_timeout: Duration,
        custom: Option<reqwest::ClientBuilder>,
    ) -> Result<Arc<Self>, Error> {
        let mut network = Self { connect_timeout, remote: OnceLock::new(), local: OnceLock::new() };
        if let Some(builder) = custom {
            let pool = network.build(builder)?;
            (network.remote, network.local) = (Ok(pool.clone()).into(), Ok(pool).into());
        }
        Ok(Arc::new(network))
    }

    fn build(&self, builder: reqwest::ClientBuilder) -> Pool {
        // A redirect would carry headers such as `x-api-key` to another host.
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        builder.connect_timeout(self.connect_timeout).build().map_err(|error| {
            let message = format!("cannot set up the HTTP client: {}", root_cause(&error));
            Error::invalid(message).with_source(error)
        })
    }

    fn pool(&self, url: &reqwest::Url) -> Pool {
        let builder = reqwest::Client::builder;
        if url.scheme() == "http" && address::is_loopback(url) {
            self.local.get_or_init(|| self.build(builder().no_proxy().tls_certs_only([]))).clone()
        } else {
            self.remote.get_or_init(|| self.build(builder())).clone()
        }
    }
}

impl Transport for Network {
    fn send(&self, request: Prepared) -> Frames {
        let (pool, connect_timeout) = (self.pool(&request.url), self.connect_timeout);
        Box::pin(Exchange::Sending(Box::pin(async move {
            let Prepared { method, url, headers, body, .. } = request;
            let host = url.origin();
            let mut request = reqwest::Request::new(method, url);
            (*request.headers_mut(), *request.body_mut()) = (headers, Some(body.into()));
            pool?.execute(request).await.map_err(|error| {
                let host = host.ascii_serialization();
                match (error.is_connect(), error.is_timeout()) {
                    (true, true) => {
                        let what = format!("connect timeout ({connect_timeout:?}) for {host}");
                        failed(&what, error)
                    }
                    (true, false) => failed(&format!("cannot connect to {host}"), error),
                    (false, _) => failed(&format!("no response from {host}"), error),
                }
            })
        })))
    }
}

enum Exchange {
    Sending(BoxFuture<'static, Result<reqwest::Response, Error>>),
    Direct(Data, pump::Gauge),
    Pumped(pump::Pump),
    Failed,
}

impl Stream for Exchange {
    type Item = Result<Frame, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let data = match &mut *self {
            Self::Direct(body, gauge) => {
                let data = ready!(body.poll(cx));
                if let (Some(Ok(_)), Some(limit)) = (&data, gauge.count()) {
                    *self = Self::Pumped(pump::Pump::start(std::mem::take(body), limit));
                }
                data
            }
            Self::Pumped(pump) => ready!(pump.poll(cx)),
            Self::Failed => None,
            Self::Sending(sending) => {
                let response = ready!(sending.as_mut().poll(cx));
                *self = Self::Failed;
                let mut response = response?;
                let headers = std::mem::take(response.headers_mut());
                let head = Head { headers, ..Head::new(response.status().as_u16()) };
                *self = Self::Direct(Data(response.into()), pump::Gauge::new());
                return Poll::Ready(Some(Ok(Frame::Head(head.into()))));
            }
        };
        Poll::Ready(data.map(|data| data.map(Frame::Data)))
    }
}

/// A body without its trailers.
#[derive(Default)]
pub(super) struct Data(reqwest::Body);

impl Data {
    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<pump::Read> {
        Poll::Ready(ready!(Pin::new(&mut self.0).poll_frame(cx)).map(|frame| match frame {
            Ok(frame) => Ok(frame.into_data().unwrap_or_default()),
            Err(error) => Err(failed("the connection broke before the reply's end", error)),
        }))
    }
}

#[cold]
fn failed(what: &str, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let cause = root_cause(&error);
    let is_eof = cause.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::UnexpectedEof);
    let code = match () {
        () if error.is_timeout() => ErrorCode::Timeout,
        () if is_eof && !error.is_request() => ErrorCode::StreamClosed,
        () => ErrorCode::Transport,
    };
    Error::new(code, format!("{what}: {cause}")).with_source(error)
}

fn root_cause(error: &reqwest::Error) -> &(dyn std::error::Error + 'static) {
    std::iter::successors(error.source(), |cause| (*cause).source()).last().unwrap_or(error)
}
