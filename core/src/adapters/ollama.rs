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
#[request(
    body = {
        "model": model, "stream": true,
        // By default the server cuts a long prompt and answers as if nothing had happened.
        "truncate": false, "shift": false,
        "messages": [{ "role": "system", "content": system }, ..turns],
        "tools": tools if tool_choice != none,
        "think": match effort { off => false, "on" => true, _ => effort },
        "format": match format { json => "json", schema => format.schema },
        "options": { "temperature": temperature, "num_predict": max_tokens, "stop": stop },
    },
    // The server reads a schema into fixed fields, which have no place for a reference.
    tool = { "type": "function", "function": {
        "name": name, "description": description, "parameters": inlined(parameters),
    } },
    user = [
        ..blocks(tool_result),
        { "role": "user", "content": text or "", "images": blocks(image) } if text || blocks(image),
    ],
    assistant = { "role": "assistant", "content": text or "",
                  "thinking": join(reasoning if !foreign), "tool_calls": blocks(tool_call) },
    tool_call = { "id": id, "function": { "name": name, "arguments": json(arguments) } },
    tool_result = { "role": "tool", "tool_call_id": id, "tool_name": name, "content": text or "",
                    "images": blocks(image) },
    image = match source { data => data },
    refuse("cannot force a tool call" if tool_choice == required | named),
    unsupported(document),
    omits(cache, session_id, is_error, opaque, citations),
)]
#[response(framing = ndjson)]
#[on({ "message": { "thinking": reasoning } } => replay.thinking)]
#[on({ "model": model, "message": { "content": text, "tool_calls": [Call] } })]
#[on({ "done": true, "done_reason": finish_reason, "prompt_eval_count": prompt_tokens,
       "prompt_eval_cached_count": cache_read_tokens, "eval_count": output_tokens } => end)]
#[on({ "error": _ @ error_message | { "message": error_message } } => fail)]
#[on(Call { "id": call_id, "function": { "name": call_name, "arguments": arguments } }
     => start, close)]
#[finish(stop = ["stop"], max_tokens = ["length"])]
pub struct Ollama {
    /// The context window in tokens. A longer prompt is refused.
    #[wire("options.num_ctx")]
    pub num_ctx: Option<u32>,
    /// How long the model stays loaded, such as `"10m"`.
    #[wire("keep_alive")]
    pub keep_alive: Option<&'static str>,
}

impl Ollama {
    /// `Default::default`, for a static.
    pub(super) const DEFAULT: Self = Self { num_ctx: None, keep_alive: None };
}
