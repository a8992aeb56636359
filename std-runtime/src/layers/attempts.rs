//! What retry and fallback share: replacing a failed stream that the consumer has seen nothing of.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::Tally;
use crate::stream::{Batch, Source, is_last};
use crate::{Block, Call, Chunk, ChunkStream, Error, Text};

/// Chooses what follows a failure.
pub(super) trait Plan: Send + 'static {
    /// The next attempt, or the error to end with. `held` has the failed attempt's chunks, and must
    /// be left with those of the attempt whose error is returned.
    fn after(&mut self, error: Error, held: &mut Batch) -> Result<ChunkStream, Error>;

    /// The attempt whose chunks were let through has ended.
    fn ended(&mut self, _result: &Result<(), Error>) {}
}

pub(super) struct Attempts<P> {
    plan: P,
    current: ChunkStream,
    /// The chunks of this attempt that wait for its first content. `None` once that has gone out.
    held: Option<Batch>,
    whole: bool,
    aborted: bool,
    tally: Option<Arc<Tally>>,
}

impl<P: Plan> Attempts<P> {
    pub(super) fn stream(call: &Call, first: ChunkStream, plan: P) -> ChunkStream {
        ChunkStream::from_source(Self {
            plan,
            current: first,
            held: Some(Batch::new()),
            whole: call.whole,
            aborted: false,
            tally: call.tally.clone(),
        })
    }

    /// Puts the held chunks in front of `batch`, and holds no more.
    fn release(&mut self, batch: &mut Batch) {
        for chunk in self.held.take().into_iter().flatten().rev() {
            let delta = if self.whole { whole_delta(&chunk) } else { None };
            batch.push_front(chunk);
            if let Some(delta) = delta {
                batch.push_front(delta);
            }
        }
    }
}

impl<P: Plan> Source for Attempts<P> {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        loop {
            let result = ready!(self.current.poll_fill(cx, batch));
            let ended = result.is_err() || is_last(batch);
            if let Some(held) = &mut self.held {
                let has_content = batch.iter().any(is_content);
                if let (Some(tally), true) = (&self.tally, has_content) {
                    tally.content_arrived();
                }
                if self.whole || !has_content {
                    // A block's end repeats its deltas, so a long reply need not keep them all.
                    held.extend(batch.drain(..).filter(|chunk| !is_delta(chunk)));
                    match result {
                        Ok(()) if !ended => continue,
                        Err(error) if !self.aborted => match self.plan.after(error, held) {
                            Ok(next) => {
                                held.clear();
                                self.current = next;
                                continue;
                            }
                            Err(error) => {
                                self.release(batch);
                                return Poll::Ready(Err(error));
                            }
                        },
                        _ => {}
                    }
                }
                self.release(batch);
            }
            if ended {
                self.plan.ended(&result);
            }
            return Poll::Ready(result);
        }
    }

    fn abort(&mut self) {
        self.aborted = true;
        self.current.abort();
    }
}

fn is_delta(chunk: &Chunk) -> bool {
    use Chunk::{ReasoningDelta, TextDelta, ToolCallDelta};
    matches!(chunk, TextDelta { .. } | ReasoningDelta { .. } | ToolCallDelta { .. })
}

/// Whether a consumer could show or act on `chunk`.
pub(super) fn is_content(chunk: &Chunk) -> bool {
    is_delta(chunk) || matches!(chunk, Chunk::BlockEnd { block: Block::Opaque { .. }, .. })
}

/// The one delta that holds all of a block that ends.
fn whole_delta(end: &Chunk) -> Option<Chunk> {
    let &Chunk::BlockEnd { index, ref block } = end else { return None };
    let some = |text: &Text<'static>| (!text.is_empty()).then(|| text.clone());
    match block {
        Block::Text { text, .. } => Some(Chunk::TextDelta { index, text: some(text)? }),
        Block::Reasoning { text, .. } => Some(Chunk::ReasoningDelta { index, text: some(text)? }),
        Block::ToolCall(call) => Some(Chunk::ToolCallDelta {
            index,
            id: call.id.clone(),
            name: Some(call.name.clone()),
            arguments_delta: call.arguments.clone(),
        }),
        _ => None,
    }
}
