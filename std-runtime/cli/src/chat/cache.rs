//! The options that keep replies. Only `chat` has them: `check` and `bench` need live answers.

use clap::Args;
use tokenwire::{Cache, ClientBuilder};

use crate::exit::Exit;

#[derive(Args)]
pub(super) struct Caching {
    /// Keep replies to requests with temperature 0 in a directory, or in Redis or Valkey
    #[arg(long, value_name = "DIR|redis://...")]
    cache: Option<String>,
    /// Cache whatever the temperature
    #[arg(long, requires = "cache")]
    cache_all: bool,
}

impl Caching {
    pub(super) fn apply(&self, builder: ClientBuilder) -> Result<ClientBuilder, Exit> {
        let Some(place) = &self.cache else { return Ok(builder) };
        let cache = match place.contains("://") {
            true => Cache::redis(place).map_err(Exit::usage)?,
            false => Cache::disk(place, 1 << 30),
        };
        Ok(builder.cache(cache.any_temperature(self.cache_all)))
    }

    /// Whether a cache was asked for that a request with this temperature will not use.
    pub(super) fn is_bypassed(&self, temperature: Option<f32>) -> bool {
        self.cache.is_some() && !self.cache_all && temperature != Some(0.0)
    }
}
