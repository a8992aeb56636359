//! One run of an agent.
//!
//! ```text
//! Ready -> Asking -> Calling ----> Ready
//!            |  `--> Shortening -> Ready
//!            `-----> Ended
//! ```

use std::task::{Context, Poll, ready};
use std::{fmt, mem, pin::Pin};

use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, Stream, StreamExt};
use tokio_util::sync::WaitForCancellationFutureOwned;

use super::{Agent, History, tools::failed};
use crate::{
    Block, BoxFuture, Call, CancellationToken, Chunk, ChunkStream, Error, ErrorCode, Message,
    Reply, Role, ToolCall, ToolChoice, ToolResult, Usage,
};

/// What happens in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentEvent {
    /// Part of a reply. Each step is a stream of its own, with its own indexes and `Finish`.
    Chunk(Chunk),
    /// A call was answered, by its tool or with the reason why it could not run.
    ToolResult {
        /// What the model asked for.
        call: Box<ToolCall<'static>>,
        /// What it will be told.
        result: ToolResult<'static>,
    },
    /// The overflow hook replaced the history, and the step starts again.
    Shortened,
}

/// A stream of [`AgentEvent`]s. It does nothing until it is polled, and dropping it cancels.
///
/// At every moment, [`messages`](Self::messages) is a history that can be saved or sent again.
#[must_use = "nothing is sent until the run is polled"]
pub struct AgentRun {
    agent: Agent,
    call: Call,
    phase: Phase,
    steps: u32,
    reply: Reply,
    usage: Option<Usage>,
    cancel: Option<(CancellationToken, Pin<Box<WaitForCancellationFutureOwned>>)>,
    aborted: bool,
}

type Answer = (usize, ToolCall<'static>, ToolResult<'static>);

enum Phase {
    Ready,
    Asking(Box<ChunkStream>),
    Calling(BoxStream<'static, Answer>),
    Shortening(BoxFuture<'static, Option<History>>, Error),
    Failing(Error),
    Ended(Option<Error>),
}

impl AgentRun {
    pub(super) fn new(agent: Agent, mut call: Call) -> Self {
        let offered = mem::replace(&mut call.request_mut().tools, agent.tools.definitions());
        let phase = match offered.first() {
            Some(tool) => Phase::Failing(Error::invalid(format!(
                "the agent cannot run the request's tool `{}`; add it to the agent's `Tools`",
                tool.name
            ))),
            None => Phase::Ready,
        };
        let reply = Reply::default();
        Self { agent, call, phase, steps: 0, reply, usage: None, cancel: None, aborted: false }
    }

    /// The next event; a failure is the last item. Nothing is lost if this future is dropped.
    #[expect(clippy::should_implement_trait, reason = "it is `StreamExt::next` with no import")]
    pub fn next(&mut self) -> impl Future<Output = Option<Result<AgentEvent, Error>>> + Send {
        StreamExt::next(self)
    }

    /// Runs to the end, and returns the model's last reply.
    ///
    /// # Errors
    /// The run's failure, even if [`next`](Self::next) has returned it already.
    pub async fn reply(&mut self) -> Result<Reply, Error> {
        while self.next().await.is_some() {}
        match &self.phase {
            Phase::Ended(Some(error)) => Err(error.clone()),
            _ => Ok(self.reply.clone()),
        }
    }

    /// The history so far. A call that has not finished has an error result that says so.
    pub fn messages(&self) -> &[Message<'static>] {
        &self.call.request().messages
    }

    /// The sum over the steps for which the provider gave token counts.
    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// Closes the connection or drops the running tools, and makes the run fail with `ABORTED`.
    ///
    /// Once the run has been read to its end, the history has the text of an interrupted reply.
    pub fn abort(&mut self) {
        self.aborted = true;
        match &mut self.phase {
            Phase::Asking(stream) => stream.abort(),
            Phase::Failing(_) | Phase::Ended(_) => {}
            _ => self.phase = Phase::Failing(Error::aborted()),
        }
    }

    /// Calls [`abort`](Self::abort) when `token` is cancelled.
    pub fn cancel_on(self, token: CancellationToken) -> Self {
        Self { cancel: Some((token.clone(), Box::pin(token.cancelled_owned()))), ..self }
    }

    fn ask(&mut self) -> Phase {
        if self.steps >= self.agent.max_steps {
            let message = format!("the agent has no answer after {} steps", self.steps);
            return Phase::Failing(Error::new(ErrorCode::LimitExceeded, message));
        }
        (self.steps, self.reply) = (self.steps + 1, Reply::default());
        let stream = self.agent.provider.stream(self.call.clone());
        Phase::Asking(Box::new(match &self.cancel {
            Some((token, _)) => stream.cancel_on(token.clone()),
            None => stream,
        }))
    }

    /// Records a whole reply, with a stand-in result for each call until the real one is known.
    fn answer(&mut self) -> Phase {
        let calls: Vec<_> = self.reply.tool_calls().cloned().collect();
        let request = self.call.request_mut();
        request.messages.push(self.reply.clone().into());
        if calls.is_empty() {
            return Phase::Ended(None);
        }
        let unfinished = "The run was stopped before this call finished. It may have had effects.";
        let results = calls.iter().map(|call| Block::ToolResult(failed(call, unfinished)));
        request.messages.push(Message::new(Role::User, Vec::from_iter(results)));
        request.tool_choice.take_if(|c| matches!(c, ToolChoice::Required | ToolChoice::Named(_)));

        let tools = self.agent.tools.clone();
        let answers = stream::iter(calls).enumerate().map(move |(position, call)| {
            let tools = tools.clone();
            async move {
                let result = tools.call(&call).await;
                (position, call, result)
            }
        });
        Phase::Calling(answers.buffer_unordered(self.agent.max_parallel_calls).boxed())
    }

    fn record(&mut self, position: usize, result: ToolResult<'static>) {
        let messages = &mut self.call.request_mut().messages;
        let mut history = mem::take(messages).into_vec();
        if let Some(results) = history.last_mut() {
            let mut blocks = mem::take(&mut results.content).into_vec();
            blocks[position] = Block::ToolResult(result);
            results.content = blocks.into();
        }
        *messages = history.into();
    }

    fn recover(&mut self, error: Error) -> Phase {
        match (error.code(), &self.agent.shorten) {
            (ErrorCode::ContextWindowExceeded, Some(shorten))
                if self.steps < self.agent.max_steps =>
            {
                return Phase::Shortening(shorten(self.messages().to_vec()), error);
            }
            // The user has seen this text. Cut reasoning and calls would be refused if sent back.
            (ErrorCode::Aborted, _) => {
                let text = error.partial().text();
                if !text.trim().is_empty() {
                    self.call.request_mut().messages.push(Message::assistant(text));
                }
            }
            _ => {}
        }
        Phase::Failing(error)
    }

    fn count(&mut self, step: Usage) {
        let sum = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        let total = self.usage.unwrap_or_default();
        self.usage = Some(Usage {
            input_tokens: total.input_tokens.saturating_add(step.input_tokens),
            cache_read_tokens: sum(total.cache_read_tokens, step.cache_read_tokens),
            cache_write_tokens: sum(total.cache_write_tokens, step.cache_write_tokens),
            output_tokens: total.output_tokens.saturating_add(step.output_tokens),
            reasoning_tokens: sum(total.reasoning_tokens, step.reasoning_tokens),
        });
    }

    fn observe(&mut self, chunk: &Chunk) {
        self.reply.push(chunk);
        match chunk {
            Chunk::Usage { usage } => self.count(*usage),
            Chunk::Finish { .. } => {
                // The stream may share the request, which would then be copied to be changed.
                self.phase = Phase::Ready;
                self.phase = self.answer();
            }
            _ => {}
        }
    }
}

impl Stream for AgentRun {
    type Item = Result<AgentEvent, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        let event = loop {
            // A reply that had all arrived ends well even if aborted, but its calls must not run.
            if this.aborted || this.cancel.as_mut().is_some_and(|c| c.1.poll_unpin(cx).is_ready()) {
                this.abort();
            }
            this.phase = match &mut this.phase {
                Phase::Ready => this.ask(),
                Phase::Asking(stream) => match ready!(stream.poll_next_unpin(cx)) {
                    Some(Ok(chunk)) => {
                        this.observe(&chunk);
                        break AgentEvent::Chunk(chunk);
                    }
                    Some(Err(error)) => this.recover(error),
                    None => Phase::Failing(Error::new(
                        ErrorCode::StreamClosed,
                        "the provider returned a stream that had been read already",
                    )),
                },
                Phase::Calling(answers) => match ready!(answers.poll_next_unpin(cx)) {
                    Some((position, call, result)) => {
                        this.record(position, result.clone());
                        break AgentEvent::ToolResult { call: Box::new(call), result };
                    }
                    None => Phase::Ready,
                },
                Phase::Shortening(hook, error) => match ready!(hook.poll_unpin(cx)) {
                    Some(history) if *history != *this.call.request().messages => {
                        this.call.request_mut().messages = history.into();
                        this.phase = Phase::Ready;
                        break AgentEvent::Shortened;
                    }
                    _ => Phase::Failing(error.clone()),
                },
                Phase::Failing(error) => {
                    let error = error.clone();
                    this.phase = Phase::Ended(Some(error.clone()));
                    return Poll::Ready(Some(Err(error)));
                }
                Phase::Ended(_) => return Poll::Ready(None),
            };
        };
        Poll::Ready(Some(Ok(event)))
    }
}

impl fmt::Debug for AgentRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentRun").field("steps", &self.steps).finish_non_exhaustive()
    }
}
