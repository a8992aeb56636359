//! Finds a provider by route.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::{Call, ChunkStream, Error, ErrorCode, Provider, RouteName};

/// Which provider serves each route. Clones share one table.
///
/// A change is all or nothing, and a stream that has begun keeps the provider that it began with.
#[derive(Clone, Debug, Default)]
pub struct Registry(Arc<RwLock<Table>>);

#[derive(Debug, Default)]
struct Table {
    routes: BTreeMap<String, Arc<dyn Provider>>,
    frozen: bool,
}

impl Registry {
    /// Gives new routes to a provider.
    ///
    /// # Errors
    /// `DUPLICATE_ADAPTER` if one is taken; `INVALID_REQUEST` for a bad name or a frozen registry.
    pub fn register(&self, routes: &[&str], provider: impl Provider) -> Result<(), Error> {
        let mut table = self.write()?;
        let mut seen = BTreeSet::new();
        match routes.iter().find(|&&r| table.routes.contains_key(r) || !seen.insert(r)) {
            Some(route) => {
                let message = format!("the route `{route}` already has a provider");
                Err(Error::new(ErrorCode::DuplicateAdapter, message))
            }
            None => table.insert(routes, Arc::new(provider)),
        }
    }

    /// Gives routes to a provider, whether or not they have one.
    ///
    /// # Errors
    /// `INVALID_REQUEST` for a bad name or a frozen registry.
    pub fn replace(&self, routes: &[&str], provider: impl Provider) -> Result<(), Error> {
        self.write()?.insert(routes, Arc::new(provider))
    }

    /// Removes a route.
    ///
    /// # Errors
    /// `NO_ADAPTER` if there is none; `INVALID_REQUEST` if the registry is frozen.
    pub fn remove(&self, route: &str) -> Result<(), Error> {
        let mut table = self.write()?;
        table.routes.remove(route).map(drop).ok_or_else(|| table.unknown(route))
    }

    /// Refuses every later change.
    pub fn freeze(&self) {
        if let Ok(mut table) = self.write() {
            table.frozen = true;
        }
    }

    /// The provider of a route.
    ///
    /// # Errors
    /// `NO_ADAPTER`, with the nearest names.
    pub fn get(&self, route: &str) -> Result<Arc<dyn Provider>, Error> {
        let table = self.read();
        table.routes.get(route).cloned().ok_or_else(|| table.unknown(route))
    }

    /// Every route, in alphabetical order.
    pub fn routes(&self) -> Vec<String> {
        self.read().routes.keys().cloned().collect()
    }

    fn read(&self) -> RwLockReadGuard<'_, Table> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> Result<RwLockWriteGuard<'_, Table>, Error> {
        let table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if table.frozen { Err(Error::invalid("the registry is frozen")) } else { Ok(table) }
    }
}

impl Provider for Registry {
    fn name(&self) -> &str {
        "registry"
    }

    fn stream(&self, call: Call) -> ChunkStream {
        self.get(&call.request().route).map_or_else(ChunkStream::failed, |found| found.stream(call))
    }
}

impl Table {
    fn insert(&mut self, routes: &[&str], provider: Arc<dyn Provider>) -> Result<(), Error> {
        for &route in routes {
            RouteName::new(route).map_err(|error| Error::invalid(error.to_string()))?;
        }
        self.routes.extend(routes.iter().map(|&route| (route.into(), provider.clone())));
        Ok(())
    }

    fn unknown(&self, route: &str) -> Error {
        unknown(route, self.routes.keys().map(String::as_str))
    }
}

/// The error for a route that is not among `names`.
pub(crate) fn unknown<'n>(route: &str, names: impl Iterator<Item = &'n str>) -> Error {
    if route.is_empty() {
        let message = "the model has no route: name it as ROUTE/MODEL, such as `openai/gpt-5`";
        return Error::new(ErrorCode::NoAdapter, message);
    }
    let route: String = route.chars().take(64).collect();
    let lower = route.to_lowercase();
    let likeness = |name: &&str| (strsim::jaro_winkler(&lower, name) * 1000.0) as u32;
    let mut names: Vec<_> = names.collect();
    names.sort_by_cached_key(|name| std::cmp::Reverse(likeness(name)));
    names.truncate(3);
    let hint = match names.as_slice() {
        [] => "none is registered".into(),
        nearest => format!("the nearest are {}", nearest.join(", ")),
    };
    Error::new(ErrorCode::NoAdapter, format!("there is no route {route:?}; {hint}"))
}
