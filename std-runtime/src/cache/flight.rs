//! Lets identical concurrent calls read one response, each at its own pace.
//!
//! No task drives the response: whichever reader is furthest ahead does. So it is read no faster
//! than its fastest reader, and closed when the last one leaves.

use std::collections::{HashMap, VecDeque};
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Wake, Waker, ready};

use futures_util::Stream;

use crate::{Error, Frame, Frames, lock};

/// The flights that a new call can still join, by key.
#[derive(Default)]
pub(super) struct Flights(Mutex<HashMap<String, Weak<Flight>>>);

pub(super) struct Flight {
    key: String,
    flights: Arc<Flights>,
    log: Mutex<Log>,
    waiting: Arc<Waiting>,
}

struct Log {
    /// `None` after its end.
    upstream: Option<Frames>,
    frames: VecDeque<Result<Frame, Error>>,
    /// How many frames have been dropped from the front.
    dropped: usize,
    /// How many more bytes an entry may have. `None` once the response is not to be stored.
    room: Option<usize>,
    /// The number of each reader's next frame.
    seats: HashMap<u64, usize>,
    boarded: u64,
    is_open: bool,
}

/// Wakes every reader that waits, since the one that polled last may never poll again.
#[derive(Default)]
struct Waiting(Mutex<HashMap<u64, Waker>>);

impl Wake for Waiting {
    fn wake(self: Arc<Self>) {
        let wakers = std::mem::take(&mut *lock(&self.0));
        wakers.into_values().for_each(Waker::wake);
    }
}

impl Flights {
    /// Joins the flight under `key`, or starts one that reads `upstream`.
    pub(super) fn board(
        self: &Arc<Self>,
        key: &str,
        max_bytes: usize,
        upstream: impl FnOnce() -> Frames,
    ) -> Seat {
        // Declared first to be dropped last: a flight's end takes the table's lock.
        let known;
        let mut flights = lock(&self.0);
        known = flights.get(key).and_then(Weak::upgrade);
        if let Some(seat) = known.as_ref().and_then(Flight::seat) {
            return seat;
        }
        let log = Log {
            upstream: Some(upstream()),
            frames: VecDeque::new(),
            dropped: 0,
            room: Some(max_bytes),
            seats: HashMap::from([(0, 0)]),
            boarded: 1,
            is_open: true,
        };
        let (log, waiting) = (Mutex::new(log), Arc::default());
        let flight = Arc::new(Flight { key: key.into(), flights: self.clone(), log, waiting });
        flights.insert(key.into(), Arc::downgrade(&flight));
        Seat { waker: flight.waiting.clone().into(), flight, id: 0 }
    }
}

impl Flight {
    fn seat(self: &Arc<Self>) -> Option<Seat> {
        let mut log = lock(&self.log);
        let id = log.is_open.then_some(log.boarded)?;
        log.boarded += 1;
        log.seats.insert(id, 0);
        Some(Seat { flight: self.clone(), id, waker: self.waiting.clone().into() })
    }

    /// Takes no more readers, and stores nothing more.
    pub(super) fn close(&self) {
        lock(&self.log).close();
    }

    /// The body so far, for the first reader that asks, if it is one to store.
    pub(super) fn take_body(&self) -> Option<Vec<u8>> {
        let mut log = lock(&self.log);
        log.room.take()?;
        let mut body = Vec::new();
        for frame in log.frames.iter().flatten() {
            match frame {
                Frame::Head(head) if head.cached => return None,
                Frame::Head(_) => {}
                Frame::Data(data) => body.extend_from_slice(data),
            }
        }
        Some(body)
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        let mut flights = lock(&self.flights.0);
        // A newer flight may have taken the key.
        if flights.get(&self.key).is_some_and(|flight| flight.strong_count() == 0) {
            flights.remove(&self.key);
        }
    }
}

impl Log {
    fn close(&mut self) {
        (self.is_open, self.room) = (false, None);
    }

    fn push(&mut self, frame: Result<Frame, Error>) {
        match &frame {
            Ok(Frame::Data(data)) if self.room.is_some_and(|room| room < data.len()) => {
                self.close();
            }
            Ok(Frame::Data(data)) => self.room = self.room.map(|room| room - data.len()),
            Ok(Frame::Head(_)) => {}
            Err(_) => {
                self.upstream = None;
                self.close();
            }
        }
        if !self.is_open {
            // Nobody will start from the beginning, so what all have read can go.
            let slowest = self.seats.values().copied().min().unwrap_or(self.dropped);
            self.frames.drain(..slowest - self.dropped);
            self.dropped = slowest;
        }
        self.frames.push_back(frame);
    }
}

/// One reader's place in a flight.
pub(super) struct Seat {
    flight: Arc<Flight>,
    id: u64,
    waker: Waker,
}

impl Seat {
    pub(super) fn flight(&self) -> Arc<Flight> {
        self.flight.clone()
    }
}

impl Stream for Seat {
    type Item = Result<Frame, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let log = &mut *lock(&self.flight.log);
        let next = log.seats[&self.id];
        if next == log.dropped + log.frames.len() {
            let Some(upstream) = &mut log.upstream else { return Poll::Ready(None) };
            lock(&self.flight.waiting.0).insert(self.id, cx.waker().clone());
            let frame = ready!(upstream.as_mut().poll_next(&mut Context::from_waker(&self.waker)));
            lock(&self.flight.waiting.0).remove(&self.id);
            self.waker.wake_by_ref();
            let Some(frame) = frame else {
                log.upstream = None;
                return Poll::Ready(None);
            };
            log.push(frame);
        }
        log.seats.insert(self.id, next + 1);
        let mut frame = log.frames[next - log.dropped].clone();
        if let Ok(Frame::Head(head)) = &mut frame {
            head.cached |= self.id > 0;
        }
        Poll::Ready(Some(frame))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.flight.waiting.0).remove(&self.id);
        let mut log = lock(&self.flight.log);
        log.seats.remove(&self.id);
        if log.seats.is_empty() && log.upstream.take().is_some() {
            log.is_open = false;
        }
    }
}
