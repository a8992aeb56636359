//! The `ollama` dialect.

use crate::Adapter;

/// Ollama's native chat API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(
    name = "ollama",
    base_url = "${OLLAMA_HOST:-http://localhost:11434}",
    path = "/api/chat",
    models(path = "api/tags", list = "models", id = "name")
)]
#[response(framing = ndjson)]
#[on({ "model": model, "message": { "thinking": reasoning } } => replay.thinking)]
#[on({ "message": { "content": text, "tool_calls": [Call] } })]
#[on({ "done": true, "done_reason": finish_reason, "prompt_eval_count": prompt_tokens,
       "prompt_eval_cached_count": cache_read_tokens, "eval_count": output_tokens } => end)]
#[on({ "error": _ @ error_message | { "message": error_message } } => fail)]
#[on(Call { "id": call_id, "function": { "name": call_name, "arguments": arguments } }
     => start, close)]
#[finish(stop = ["stop"], max_tokens = ["length"])]
pub struct Ollama;
