//! Notices a response that has stalled.
//!
//! An event only sets a flag. One timer ticks while the consumer waits, and adds up the silence.

use std::task::{Context, Poll, ready};
use std::{mem, pin::Pin, time::Duration};

use tokio::time::{Instant, Sleep, sleep};

use crate::{Error, ErrorCode, Timeouts};

pub(super) struct Clocks {
    timeouts: Timeouts,
    period: Duration,
    tick: Pin<Box<Sleep>>,
    started: Instant,
    has_begun: bool,
    bytes: Silence,
    content: Silence,
}

#[derive(Default)]
struct Silence {
    length: Duration,
    broken: bool,
}

impl Silence {
    fn tick(&mut self, period: Duration) -> Duration {
        self.length =
            if mem::take(&mut self.broken) { Duration::ZERO } else { self.length + period };
        self.length
    }
}

impl Clocks {
    pub(super) fn start(timeouts: Timeouts) -> Self {
        let shortest = timeouts.idle.min(timeouts.first_byte_limit()).min(timeouts.content_limit());
        let shortest = shortest.min(timeouts.total.unwrap_or(shortest));
        let period = (shortest / 16).clamp(Duration::from_millis(1), Duration::from_secs(1));
        let (tick, started) = (Box::pin(sleep(period)), Instant::now());
        let (bytes, content) = Default::default();
        Self { timeouts, period, tick, started, has_begun: false, bytes, content }
    }

    /// Starts again, with `limit` for all that is left.
    pub(super) fn allow_only(&mut self, limit: Duration) {
        *self = Self::start(Timeouts { total: Some(limit), ..self.timeouts });
    }

    #[inline]
    pub(super) fn bytes_arrived(&mut self) {
        (self.has_begun, self.bytes.broken) = (true, true);
    }

    #[inline]
    pub(super) fn content_arrived(&mut self) {
        self.content.broken = true;
    }

    #[inline]
    pub(super) fn check_total(&self) -> Result<(), Error> {
        match self.timeouts.total {
            Some(limit) if self.started.elapsed() >= limit => {
                Err(ran_out("total", "the reply was not complete after", limit))
            }
            _ => Ok(()),
        }
    }

    /// Call this while nothing can be read. It is ready when a clock has run out.
    #[inline]
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Error> {
        loop {
            ready!(self.tick.as_mut().poll(cx));
            if let Err(error) = self.ticked() {
                return Poll::Ready(error);
            }
        }
    }

    fn ticked(&mut self) -> Result<(), Error> {
        // However late this tick is, it counts once: the consumer may have been away.
        let (bytes, content) = (self.bytes.tick(self.period), self.content.tick(self.period));
        self.tick.as_mut().reset(Instant::now() + self.period);
        let (first_byte, idle) = (self.timeouts.first_byte_limit(), self.timeouts.idle);
        if !self.has_begun && bytes >= first_byte {
            Err(ran_out("first-byte", "the server stayed idle for", first_byte))
        } else if self.has_begun && bytes >= idle {
            Err(ran_out("idle", "no byte came for", idle))
        } else if content >= self.timeouts.content_limit() {
            Err(ran_out("content", "no content came for", self.timeouts.content_limit()))
        } else {
            self.check_total()
        }
    }
}

#[cold]
pub(super) fn ran_out(clock: &str, what: &str, limit: Duration) -> Error {
    Error::new(ErrorCode::Timeout, format!("{clock} timeout: {what} {limit:?}"))
}
