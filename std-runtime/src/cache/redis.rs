//! Keeps entries in Redis or Valkey, for a fleet to share.

use std::{io, sync::Mutex, time::Duration};

use bytes::Bytes;
use redis::aio::MultiplexedConnection;
use tokio::time::Instant;

use super::{Cache, Store};
use crate::{BoxFuture, Error, lock};

/// How long a server that cannot be reached is left alone, so that not every call waits for it.
const REST: Duration = Duration::from_secs(5);

impl Cache {
    /// A cache in Redis or Valkey, at a `redis://` or `rediss://` URL. It connects on first use.
    ///
    /// Entries expire by themselves; the server's `maxmemory` limits their total size.
    ///
    /// # Errors
    /// `INVALID_REQUEST` if `url` is not such a URL.
    pub fn redis(url: &str) -> Result<Self, Error> {
        // The cause is left out, since it may quote a password.
        let client =
            redis::Client::open(url).map_err(|_| Error::invalid("the Redis URL is not valid"))?;
        Ok(Self::new(Redis { client, state: Mutex::default() }))
    }
}

struct Redis {
    client: redis::Client,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Closed,
    Open(MultiplexedConnection),
    Resting(Instant),
}

impl Redis {
    async fn run<T: redis::FromRedisValue>(&self, command: &redis::Cmd) -> io::Result<T> {
        let state = lock(&self.state).clone();
        match state {
            State::Resting(since) if since.elapsed() < REST => {
                return Err(io::Error::other("the Redis server could not be reached just now"));
            }
            State::Open(mut connection) => match command.query_async(&mut connection).await {
                // The server may have closed an idle connection, or restarted.
                Err(error) if error.is_unrecoverable_error() && !error.is_timeout() => {}
                result => return result.map_err(|error| self.failed(error)),
            },
            _ => {}
        }
        let connecting = self.client.get_multiplexed_async_connection();
        let mut connection = connecting.await.map_err(|error| self.failed(error))?;
        *lock(&self.state) = State::Open(connection.clone());
        command.query_async(&mut connection).await.map_err(|error| self.failed(error))
    }

    fn failed(&self, error: redis::RedisError) -> io::Error {
        if error.is_io_error() {
            *lock(&self.state) = State::Resting(Instant::now());
        }
        io::Error::other(error)
    }
}

impl Store for Redis {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, io::Result<Option<Bytes>>> {
        Box::pin(async move {
            let entry: Option<Vec<u8>> = self.run(redis::cmd("GET").arg(name(key))).await?;
            Ok(entry.map(Bytes::from))
        })
    }

    fn put<'a>(
        &'a self,
        key: &'a str,
        entry: Bytes,
        age: Duration,
    ) -> BoxFuture<'a, io::Result<()>> {
        let milliseconds = age.as_millis().clamp(1, 1 << 48) as u64;
        Box::pin(async move {
            self.run(redis::cmd("SET").arg(name(key)).arg(&*entry).arg("PX").arg(milliseconds))
                .await
        })
    }
}

fn name(key: &str) -> String {
    format!("tokenwire:{key}")
}
