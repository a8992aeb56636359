//! One span for each call, named as the OpenTelemetry GenAI conventions name things.
//!
//! No field holds a prompt, a reply or a provider's error message, which may quote either.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};

use tokio::time::Instant;
use tracing::{Span, field::Empty};

use super::attempts::is_content;
use crate::stream::{Batch, Source};
use crate::{Call, Chunk, ChunkStream, Error, FinishReason, Origin, Provider, Usage};

/// What the layers below learn about a traced call.
#[derive(Debug)]
pub(crate) struct Tally {
    span: Span,
    started: Instant,
    attempts: AtomicU32,
    first_content: OnceLock<()>,
    provider: std::sync::Mutex<String>,
}

impl Tally {
    pub(super) fn attempted(&self, provider: &str) {
        self.attempts.fetch_add(1, Ordering::Relaxed);
        provider.clone_into(&mut crate::lock(&self.provider));
    }

    pub(super) fn content_arrived(&self) {
        self.first_content.get_or_init(|| {
            let seconds = self.started.elapsed().as_secs_f64();
            self.span.record("gen_ai.response.time_to_first_chunk", seconds);
        });
    }
}

/// Runs `call` in a span, if anyone is listening.
pub(crate) fn traced(provider: &dyn Provider, mut call: Call) -> ChunkStream {
    let request = call.request();
    let span = tracing::info_span!(
        "chat",
        otel.name = format!("chat {}", request.model),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = Empty,
        gen_ai.conversation.id = request.session_id.as_deref(),
        gen_ai.request.model = &*request.model,
        gen_ai.request.temperature = request.temperature,
        gen_ai.request.max_tokens = request.max_tokens.map(i64::from),
        gen_ai.response.model = Empty,
        gen_ai.response.id = Empty,
        gen_ai.response.finish_reasons = Empty,
        gen_ai.response.time_to_first_chunk = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_creation.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        "error.type" = Empty,
        tokenwire.route = Empty,
        tokenwire.attempts = Empty,
        tokenwire.cached = Empty,
    );
    if span.is_disabled() {
        return provider.stream(call);
    }
    let tally = Arc::new(Tally {
        span,
        started: Instant::now(),
        attempts: AtomicU32::new(0),
        first_content: OnceLock::new(),
        provider: request.route.to_string().into(),
    });
    call.tally = Some(tally.clone());
    let inner = tally.span.in_scope(|| provider.stream(call));
    ChunkStream::from_source(Traced { inner, tally })
}

struct Traced {
    inner: ChunkStream,
    tally: Arc<Tally>,
}

impl Source for Traced {
    fn poll_fill(&mut self, cx: &mut Context<'_>, batch: &mut Batch) -> Poll<Result<(), Error>> {
        let span = &self.tally.span;
        let result = ready!(span.in_scope(|| self.inner.poll_fill(cx, batch)));
        for chunk in &*batch {
            match chunk {
                Chunk::Usage { usage } => record_usage(span, usage),
                Chunk::Finish { reason, origin } => record_finish(span, reason, origin.as_ref()),
                chunk if is_content(chunk) => self.tally.content_arrived(),
                _ => {}
            }
        }
        if let Err(error) = &result {
            record_finish(span, &error.failure().clone().into(), error.partial().origin.as_ref());
        }
        Poll::Ready(result)
    }

    fn abort(&mut self) {
        self.inner.abort();
    }
}

/// Recorded last and once, since an exporter keeps every value that a field is given.
impl Drop for Traced {
    fn drop(&mut self) {
        let Tally { span, attempts, provider, .. } = &*self.tally;
        span.record("tokenwire.attempts", i64::from(attempts.load(Ordering::Relaxed)));
        span.record("gen_ai.provider.name", crate::lock(provider).as_str());
    }
}

fn record_usage(span: &Span, usage: &Usage) {
    // OpenTelemetry has no unsigned integers, and its input count includes the cached tokens.
    let count = |field, tokens: Option<u64>| {
        span.record(field, tokens.map(|tokens| i64::try_from(tokens).unwrap_or(i64::MAX)));
    };
    count("gen_ai.usage.input_tokens", Some(usage.prompt_tokens()));
    count("gen_ai.usage.output_tokens", Some(usage.output_tokens));
    count("gen_ai.usage.cache_read.input_tokens", usage.cache_read_tokens);
    count("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens);
    count("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens);
}

fn record_finish(span: &Span, reason: &FinishReason<'_>, origin: Option<&Origin>) {
    let word = match reason {
        FinishReason::Stop => "stop",
        FinishReason::ToolCalls => "tool_call",
        FinishReason::MaxTokens => "length",
        FinishReason::Other { wire } => wire,
        _ => "error",
    };
    span.record("gen_ai.response.finish_reasons", word);
    if let Some(failure) = reason.failure() {
        span.record("error.type", failure.code.as_str()).record("otel.status_code", "error");
    }
    if let Some(origin) = origin {
        span.record("gen_ai.response.model", &*origin.model);
        span.record("gen_ai.response.id", origin.response_id.as_deref());
        span.record("tokenwire.route", &*origin.route).record("tokenwire.cached", origin.cached);
    }
}
