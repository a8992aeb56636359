//! Tries other routes when one cannot answer, and rests a route that keeps failing.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use super::attempts::{Attempts, Plan};
use crate::stream::Batch;
use crate::{Call, ChunkStream, Error, ErrorCode, Provider, RetryPolicy, lock};

/// Sends a call elsewhere after a retryable, quota, overflow or `UNSUPPORTED` failure that came
/// before any content. The reply's `origin` says who answered.
///
/// It wraps a provider that serves all the routes, such as a [`Registry`](crate::Registry). When
/// every route fails, the error and the partial reply are those of the first one tried.
#[derive(Clone, Debug)]
pub struct Fallback {
    inner: Arc<dyn Provider>,
    alternatives: HashMap<String, Vec<String>>,
    health: Arc<Health>,
}

impl Fallback {
    /// Wraps `inner`, with no alternatives yet.
    pub fn new(inner: impl Provider) -> Self {
        let health = Arc::new(Health::new(3, Duration::from_secs(30)));
        Self { inner: Arc::new(inner), alternatives: HashMap::new(), health }
    }

    /// Lists, in order, where calls to `target` go next.
    ///
    /// Each name is `route/model` or `route`. As a target, a bare route stands for all its models;
    /// as an alternative, for the model that was asked for.
    #[must_use]
    pub fn on(mut self, target: &str, next: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.alternatives.insert(target.into(), next.into_iter().map(Into::into).collect());
        self
    }

    /// After this many failed calls in a row (3), a model is tried last for `period` (30 s). One
    /// call then probes it.
    #[must_use]
    pub fn rest_after(self, failures: u32, period: Duration) -> Self {
        Self { health: Arc::new(Health::new(failures, period)), ..self }
    }
}

impl Provider for Fallback {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn stream(&self, call: Call) -> ChunkStream {
        let (route, model) = (&call.request().route, &call.request().model);
        let asked = format!("{route}/{model}");
        let listed = self.alternatives.get(&asked).or_else(|| self.alternatives.get(&**route));
        let Some(listed) = listed else { return self.inner.stream(call) };
        let mut waiting = VecDeque::from([asked]);
        for name in listed {
            let target = if name.contains('/') { name.clone() } else { format!("{name}/{model}") };
            if !waiting.contains(&target) {
                waiting.push_back(target);
            }
        }
        let (inner, health) = (self.inner.clone(), self.health.clone());
        let current = String::new();
        let mut plan = Chain { inner, health, call: call.clone(), waiting, current, first: None };
        let first = plan.advance().expect("the target that was asked for is waiting");
        Attempts::stream(&call, first, plan)
    }

    fn retry_policy(&self) -> Option<RetryPolicy> {
        self.inner.retry_policy()
    }
}

struct Chain {
    inner: Arc<dyn Provider>,
    health: Arc<Health>,
    call: Call,
    waiting: VecDeque<String>,
    current: String,
    /// The first failure, with the chunks that came before it.
    first: Option<(Error, Batch)>,
}

impl Chain {
    /// Starts the first target that is not resting, or else the first that is.
    fn advance(&mut self) -> Option<ChunkStream> {
        let at = self.waiting.iter().position(|target| self.health.admit(target));
        self.current = self.waiting.remove(at.unwrap_or(0))?;
        let (route, model) = self.current.split_once('/')?;
        let mut call = self.call.clone();
        if call.request().route != route || call.request().model != model {
            let request = call.request_mut();
            (request.route, request.model) = (route.to_owned().into(), model.to_owned().into());
        }
        Some(self.inner.stream(call))
    }
}

/// Whether the failure tells of the route's state, and not of this request.
fn is_outage(code: ErrorCode) -> bool {
    code.is_retryable() || code == ErrorCode::Quota
}

impl Plan for Chain {
    fn after(&mut self, error: Error, held: &mut Batch) -> Result<ChunkStream, Error> {
        let code = error.code();
        if is_outage(code) {
            self.health.failed(&self.current);
        } else if !matches!(code, ErrorCode::ContextWindowExceeded | ErrorCode::Unsupported) {
            return Err(error);
        }
        let from = self.current.clone();
        let (first, chunks) = self.first.take().unwrap_or_else(|| (error, std::mem::take(held)));
        let Some(next) = self.advance() else {
            *held = chunks;
            return Err(first);
        };
        tracing::warn!(code = code.as_str(), "{code} from {from}; trying {}", self.current);
        self.first = Some((first, chunks));
        Ok(next)
    }

    fn ended(&mut self, result: &Result<(), Error>) {
        match result {
            Ok(()) => self.health.answered(&self.current),
            Err(error) if is_outage(error.code()) => self.health.failed(&self.current),
            Err(_) => {}
        }
    }
}

#[derive(Debug)]
struct Health {
    rest_after: u32,
    period: Duration,
    failing: Mutex<HashMap<String, Streak>>,
}

#[derive(Debug)]
struct Streak {
    failures: u32,
    /// The last failure or probe.
    since: Instant,
}

impl Health {
    /// Callers choose the models, so the table needs a bound.
    const MAX_TARGETS: usize = 4096;

    fn new(rest_after: u32, period: Duration) -> Self {
        Self { rest_after, period, failing: Mutex::default() }
    }

    /// Whether to try `target` now. A probe begins another rest, so that only one call probes.
    fn admit(&self, target: &str) -> bool {
        match lock(&self.failing).get_mut(target) {
            Some(streak) if streak.failures >= self.rest_after => {
                let due = streak.since.elapsed() >= self.period;
                if due {
                    streak.since = Instant::now();
                }
                due
            }
            _ => true,
        }
    }

    fn failed(&self, target: &str) {
        let mut failing = lock(&self.failing);
        if failing.len() >= Self::MAX_TARGETS {
            failing.clear();
        }
        let failures = failing.get(target).map_or(0, |streak| streak.failures).saturating_add(1);
        failing.insert(target.into(), Streak { failures, since: Instant::now() });
    }

    fn answered(&self, target: &str) {
        lock(&self.failing).remove(target);
    }
}
