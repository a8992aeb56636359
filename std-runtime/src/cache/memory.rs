//! Keeps entries in this process.

use std::{io, time::Duration, time::Instant};

use bytes::Bytes;

use super::{Cache, Store};
use crate::BoxFuture;

impl Cache {
    /// A cache in memory, of about `max_bytes` at most.
    pub fn memory(max_bytes: u64) -> Self {
        let entries = moka::sync::Cache::builder()
            .max_capacity(max_bytes)
            .weigher(|_, (entry, _): &Aging| entry.len().try_into().unwrap_or(u32::MAX))
            .expire_after(OwnAge);
        Self::new(Memory(entries.build()))
    }
}

type Aging = (Bytes, Duration);

struct Memory(moka::sync::Cache<String, Aging>);

struct OwnAge;

impl moka::Expiry<String, Aging> for OwnAge {
    fn expire_after_create(&self, _: &String, (_, age): &Aging, _: Instant) -> Option<Duration> {
        Some(*age).filter(|age| age.as_secs() < u32::MAX.into())
    }
}

impl Store for Memory {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, io::Result<Option<Bytes>>> {
        Box::pin(async { Ok(self.0.get(key).map(|(entry, _)| entry)) })
    }

    fn put<'a>(
        &'a self,
        key: &'a str,
        entry: Bytes,
        age: Duration,
    ) -> BoxFuture<'a, io::Result<()>> {
        Box::pin(async move {
            self.0.invalidate(key);
            self.0.insert(key.into(), (entry, age));
            self.0.run_pending_tasks();
            Ok(())
        })
    }
}
