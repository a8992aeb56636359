//! A reply through a closure, for those who want no `Stream`.

use crate::{Block, Chunk, ChunkStream, Error, FinishReason, Reply, ToolCall};

/// What [`ChunkStream::callback`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update<'a> {
    /// More visible text.
    Text(&'a str),
    /// More reasoning.
    Reasoning(&'a str),
    /// A whole call. An incomplete one is not reported, so that it cannot be run by mistake.
    ToolCall(&'a ToolCall<'static>),
    /// The reply has ended, well or not. It comes once, last.
    Done(&'a FinishReason<'static>),
}

impl ChunkStream {
    /// Hands the reply to `callback` as it arrives, and returns it whole, with its usage.
    ///
    /// ```no_run
    /// # use tokenwire::{Client, Error, Request, Update};
    /// # async fn example(client: Client, request: Request<'_>) -> Result<(), Error> {
    /// let print = |update: Update| if let Update::Text(text) = update { print!("{text}") };
    /// let reply = client.stream(request).callback(print).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// The stream's failure.
    pub async fn callback(mut self, mut callback: impl FnMut(Update<'_>)) -> Result<Reply, Error> {
        while let Some(item) = self.next().await {
            let chunk = item.inspect_err(|error| {
                callback(Update::Done(&error.failure().clone().into()));
            })?;
            callback(match &chunk {
                Chunk::TextDelta { text, .. } => Update::Text(text),
                Chunk::ReasoningDelta { text, .. } => Update::Reasoning(text),
                Chunk::BlockEnd { block: Block::ToolCall(call), .. } if !call.incomplete => {
                    Update::ToolCall(call)
                }
                Chunk::Finish { reason, .. } => Update::Done(reason),
                _ => continue,
            });
        }
        self.reply().await
    }
}
