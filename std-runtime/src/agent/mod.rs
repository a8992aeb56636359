//! A loop that lets a model call tools until it has an answer.

mod extract;
mod run;
mod schema;
mod tools;

use std::{fmt, sync::Arc};

pub use self::extract::{Extract, Extraction};
pub use self::run::{AgentEvent, AgentRun};
pub use self::tools::{McpTool, Tools};
use crate::{BoxFuture, Call, Message, Provider};

type History = Vec<Message<'static>>;
type Shorten = dyn Fn(History) -> BoxFuture<'static, Option<History>> + Send + Sync;

/// A provider and the tools that its model may call. Clones share both.
///
/// ```no_run
/// # use tokenwire::{Agent, Client, Error, Request, Tools};
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Division {
///     dividend: i64,
///     divisor: i64,
/// }
///
/// async fn divide(division: Division) -> Result<i64, &'static str> {
///     division.dividend.checked_div(division.divisor).ok_or("that has no answer")
/// }
///
/// # async fn example(client: Client) -> Result<(), Error> {
/// let agent = Agent::new(client, Tools::new().tool("divide", "Divides two integers", divide)?);
/// let request = Request::new("deepseek/deepseek-v4-flash").user("What is 391 / 17?");
/// println!("{}", agent.run(request).reply().await?.text());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Agent {
    provider: Arc<dyn Provider>,
    tools: Arc<Tools>,
    max_steps: u32,
    max_parallel_calls: usize,
    shorten: Option<Arc<Shorten>>,
}

impl Agent {
    /// An agent that takes at most 20 steps, and runs at most 16 calls at a time.
    pub fn new(provider: impl Provider, tools: Tools) -> Self {
        let (provider, tools) = (Arc::new(provider), Arc::new(tools));
        Self { provider, tools, max_steps: 20, max_parallel_calls: 16, shorten: None }
    }

    /// Sets how often a run may ask the model. One that needs more fails with `LIMIT_EXCEEDED`.
    #[must_use]
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self { max_steps, ..self }
    }

    /// Sets how many of a reply's calls run at a time. With 1, they run in order.
    #[must_use]
    pub fn max_parallel_calls(self, calls: usize) -> Self {
        Self { max_parallel_calls: calls.max(1), ..self }
    }

    /// Lets `shorten` replace the history after `CONTEXT_WINDOW_EXCEEDED`, for another try.
    ///
    /// If it returns `None` or the same history, the run fails with that error. Each try is a step.
    #[must_use]
    pub fn on_overflow<F>(self, shorten: impl Fn(History) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<History>> + Send + 'static,
    {
        Self { shorten: Some(Arc::new(move |history| Box::pin(shorten(history)))), ..self }
    }

    /// The tools on offer.
    pub fn tools(&self) -> &Tools {
        &self.tools
    }

    /// Starts from a [`Request`](crate::Request) that has no tools of its own.
    ///
    /// A `tool_choice` that forces a call holds for the first reply only, so that the run can end.
    pub fn run(&self, call: impl Into<Call>) -> AgentRun {
        AgentRun::new(self.clone(), call.into())
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Agent");
        fields.field("provider", &self.provider).field("tools", &self.tools).finish_non_exhaustive()
    }
}
