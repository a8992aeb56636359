//! A wire format, with no I/O.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::encode::{Refusal, Writer};
use crate::{Dialect, Endpoint, ErrorCode, Failure, Request};

/// Maps a [`Request`] to a vendor's body, and names the [`Dialect`] that reads its reply.
///
/// Implement it with `#[derive(Adapter)]`. The same request always gives the same bytes.
///
/// Encoding fails with `UNSUPPORTED` for an option or a kind of content that the route cannot
/// express, and with `INVALID_REQUEST` for a request that no route could answer.
pub trait Adapter {
    /// Where requests go.
    fn endpoint(&self) -> &'static Endpoint;

    /// How replies are read.
    fn dialect(&self) -> &'static Dialect;

    #[doc(hidden)]
    fn write_body(&self, request: &Request<'_>, out: &mut Writer<'_>);

    /// Writes the body in pieces. On failure it writes nothing.
    ///
    /// It allocates only with the `alloc` feature, to index a very wide schema or a turn of very
    /// many results that are out of order.
    fn encode(
        &self,
        request: &Request<'_>,
        sink: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Failure<'static>> {
        // A sink cannot take bytes back, so a rehearsal finds any failure first.
        Ok(write(self, request, &mut |_| ()).and_then(|()| write(self, request, sink))?)
    }

    /// The length of the body in bytes.
    fn encoded_len(&self, request: &Request<'_>) -> Result<usize, Failure<'static>> {
        let mut len = 0_usize;
        write(self, request, &mut |bytes| len = len.saturating_add(bytes.len()))?;
        Ok(len)
    }

    /// Writes the body to the start of `buffer`, and returns that part.
    ///
    /// A body that does not fit is `LIMIT_EXCEEDED`. On failure `buffer` is unchanged.
    fn encode_to_slice<'b>(
        &self,
        request: &Request<'_>,
        buffer: &'b mut [u8],
    ) -> Result<&'b [u8], Failure<'static>> {
        let Some(body) = buffer.get_mut(..self.encoded_len(request)?) else {
            let message = "the request's body is larger than the buffer";
            return Err(Failure::new(ErrorCode::LimitExceeded, message));
        };
        let mut free = body.iter_mut();
        write(self, request, &mut |bytes| {
            bytes.iter().zip(&mut free).for_each(|(from, to)| *to = *from);
        })?;
        Ok(body)
    }

    /// The whole body. This is the fastest way to encode.
    #[cfg(feature = "alloc")]
    fn encode_to_vec(&self, request: &Request<'_>) -> Result<Vec<u8>, Failure<'static>> {
        let mut out = Writer::new(None);
        self.write_body(request, &mut out);
        out.into_vec()
    }
}

pub(crate) fn write(
    adapter: &(impl Adapter + ?Sized),
    request: &Request<'_>,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<(), Refusal> {
    let mut out = Writer::new(Some(sink));
    adapter.write_body(request, &mut out);
    out.result()
}

impl<A: Adapter + ?Sized> Adapter for &A {
    fn endpoint(&self) -> &'static Endpoint {
        A::endpoint(self)
    }

    fn dialect(&self) -> &'static Dialect {
        A::dialect(self)
    }

    fn write_body(&self, request: &Request<'_>, out: &mut Writer<'_>) {
        A::write_body(self, request, out);
    }
}
