//! The response cache. It holds wire bytes, so a hit goes through the same decoder as a miss.

#[cfg(feature = "disk-cache")]
mod disk;
mod entry;
mod flight;
#[cfg(feature = "memory-cache")]
mod memory;
#[cfg(feature = "redis-cache")]
mod redis;

use std::{fmt, io, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};
use serde_json::Value;

use self::flight::Flights;
use crate::http::Verdict;
use crate::{BoxFuture, Frame, Frames, Head, Prepared, Request, Transport};

/// How long a store may take before the call goes on without it.
const STORE_WAIT: Duration = Duration::from_secs(2);

/// Keeps a [`Cache`]'s entries. They carry their own checksum and age, and a failure is a miss.
pub trait Store: Send + Sync + 'static {
    /// The entry under `key`, which is 64 hexadecimal digits.
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, io::Result<Option<Bytes>>>;

    /// Keeps `entry`, which is of no use after `max_age`.
    fn put<'a>(
        &'a self,
        key: &'a str,
        entry: Bytes,
        max_age: Duration,
    ) -> BoxFuture<'a, io::Result<()>>;
}

/// Answers a repeated request from a [`Store`], and lets identical concurrent calls share one.
///
/// By default it takes only requests with temperature 0. Only complete, successful replies are
/// stored. A reply that cost no request of its own has `cached` set in its origin.
#[derive(Clone)]
#[must_use]
pub struct Cache {
    store: Arc<dyn Store>,
    flights: Arc<Flights>,
    max_age: Duration,
    max_entry_bytes: usize,
    any_temperature: bool,
}

impl Cache {
    /// A cache over any store.
    pub fn new(store: impl Store) -> Self {
        Self {
            store: Arc::new(store),
            flights: Arc::default(),
            max_age: Duration::from_hours(24),
            max_entry_bytes: 16 << 20,
            any_temperature: false,
        }
    }

    /// Sets how long an entry is used: a day by default.
    pub fn max_age(self, max_age: Duration) -> Self {
        Self { max_age, ..self }
    }

    /// Sets the largest response that is stored: 16 MiB by default.
    pub fn max_entry_bytes(self, max_entry_bytes: usize) -> Self {
        Self { max_entry_bytes, ..self }
    }

    /// Takes sampled requests too, so that each gets its first answer again.
    pub fn any_temperature(self, any_temperature: bool) -> Self {
        Self { any_temperature, ..self }
    }

    /// Whether a request is cached when its caller has not said.
    pub(crate) fn takes(&self, request: &Request<'_>, has_extra: bool, body: &[u8]) -> bool {
        if self.any_temperature || !has_extra {
            return self.any_temperature || request.temperature == Some(0.0);
        }
        // Raw fields can set or remove the temperature. Dialects keep it at most one level down.
        let Ok(body @ Value::Object(_)) = serde_json::from_slice(body) else { return false };
        let places = body.as_object().into_iter().flat_map(|fields| fields.values()).chain([&body]);
        let found: Vec<_> = places.filter_map(|place| place.get("temperature")).collect();
        !found.is_empty() && found.iter().all(|value| value.as_f64() == Some(0.0))
    }

    /// The response to `request`: from a call in flight, from the store, or from `transport`.
    pub(crate) fn send(
        &self,
        adapter: &str,
        request: Prepared,
        transport: Arc<dyn Transport>,
    ) -> (Frames, Verdict) {
        let key = entry::key(adapter, &request);
        let secrets = request.secrets.without_placeholders();
        let seat = self.flights.board(&key, self.max_entry_bytes, || {
            Box::pin(self.clone().fetch(key.clone(), request, transport).flatten_stream())
        });
        let (cache, flight) = (self.clone(), seat.flight());
        let verdict: Verdict = Box::new(move |succeeded| {
            if !succeeded {
                // A retry must not board the same failure again.
                flight.close();
            }
            Box::pin(async move {
                if let Some(body) = flight.take_body().filter(|body| !secrets.occur_in(body)) {
                    let entry = entry::seal(&key, &body);
                    guarded("write", cache.store.put(&key, entry, cache.max_age)).await;
                }
                flight.close();
            })
        });
        (Box::pin(seat), verdict)
    }

    async fn fetch(self, key: String, request: Prepared, transport: Arc<dyn Transport>) -> Frames {
        let read = async {
            let Some(entry) = self.store.get(&key).await? else { return Ok(None) };
            entry::open(&key, entry, self.max_age)
        };
        match guarded("read", read).await.flatten() {
            Some(body) => {
                let head = Head { cached: true, ..Head::new(200) };
                stream::iter([Ok(Frame::Head(head.into())), Ok(Frame::Data(body))]).boxed()
            }
            None => transport.send(request),
        }
    }
}

/// Runs a store's operation, and turns its failure or slowness into a line of the log.
async fn guarded<T>(operation: &str, work: impl Future<Output = io::Result<T>>) -> Option<T> {
    let result =
        tokio::time::timeout(STORE_WAIT, work).await.unwrap_or_else(|late| Err(late.into()));
    result
        .inspect_err(|error| tracing::warn!("cannot {operation} the response cache: {error}"))
        .ok()
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").field("max_age", &self.max_age).finish_non_exhaustive()
    }
}
