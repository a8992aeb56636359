//! The `[cache]` table.

use std::path::Path;

use super::file;
use crate::{ClientBuilder, Error};

impl ClientBuilder {
    #[cfg(not(feature = "cache"))]
    pub(super) fn apply_cache(self, _: &file::Cache, _: &Path) -> Result<Self, Error> {
        Err(Error::invalid("this program was built without a response cache"))
    }

    #[cfg(feature = "cache")]
    #[allow(unused_variables, unreachable_code, reason = "each store is a feature")]
    pub(super) fn apply_cache(
        self,
        section: &file::Cache,
        directory: &Path,
    ) -> Result<Self, Error> {
        use file::Store;

        let file::Cache { store, dir, url, url_env, max_bytes, .. } = section;
        let max_bytes = *max_bytes;
        let mut cache: crate::Cache = match (store, dir, url, url_env) {
            #[cfg(feature = "memory-cache")]
            (Store::Memory, None, None, None) => {
                crate::Cache::memory(max_bytes.unwrap_or(64 << 20))
            }
            #[cfg(feature = "disk-cache")]
            (Store::Disk, dir, None, None) => {
                let dir = directory.join(dir.as_deref().unwrap_or(Path::new("cache")));
                crate::Cache::disk(dir, max_bytes.unwrap_or(1 << 30))
            }
            #[cfg(feature = "redis-cache")]
            (Store::Redis, None, Some(url), None) if max_bytes.is_none() => {
                if url.contains('@') || url.contains("pass=") {
                    return Err(Error::invalid("`url` holds a credential; use `url_env`"));
                }
                crate::Cache::redis(url)?
            }
            #[cfg(feature = "redis-cache")]
            (Store::Redis, None, None, Some(name)) if max_bytes.is_none() => {
                let unset = |_| Error::invalid("the variable that `url_env` names is not set");
                crate::Cache::redis(std::env::var(name).map_err(unset)?.trim())?
            }
            (store, ..) => {
                return Err(Error::invalid(match store {
                    Store::Memory => {
                        "this store needs the `memory-cache` feature, and takes no `dir` or URL"
                    }
                    Store::Disk => "this store needs the `disk-cache` feature, and takes no URL",
                    Store::Redis => {
                        "this store needs the `redis-cache` feature and one of `url` and `url_env`, and takes no `dir` or `max_bytes`"
                    }
                }));
            }
        };
        if let Some(age) = section.max_age {
            cache = cache.max_age(age.into());
        }
        if let Some(bytes) = section.max_entry_bytes {
            cache = cache.max_entry_bytes(bytes);
        }
        Ok(self.cache(cache.any_temperature(section.any_temperature)))
    }
}
