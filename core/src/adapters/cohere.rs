//! The `cohere` dialect.

use crate::Adapter;

/// Cohere's chat API, version 2.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "cohere", base_url = "https://api.cohere.com/v2", path = "/chat",
          key_env = ["CO_API_KEY", "COHERE_API_KEY"],
          models(path = "/v1/models?endpoint=chat", list = "models", id = "name",
                 cursor = "next_page_token" => "page_token"))]
#[response(framing = sse, terminator = "[DONE]")]
#[on({ "id": response_id, "index": block, "delta": { "message": { "tool_calls": Call } } })]
#[on({ "type": "tool-call-end", "index": block } => tool_call, close)]
#[on({ "delta": { "message": Message }, whole "message": Message @ { "tool_calls": [block @ Call] } })]
#[on({ "type": "message-end", "delta": Ending } => end)]
#[on({ whole "finish_reason": finish_reason!, whole "usage": Usage } => end)]
#[on(Message { "tool_plan": reasoning } => replay.tool_plan)]
#[on(Message { "content": Content | [Content] })]
#[on(Message { "citations": [citation] })]
#[on(else Message { "citations": citation })]
#[on(Content { "thinking": reasoning, "text": text })]
#[on(Call { "id": call_id, "function": { "name": call_name, "arguments": arguments } })]
#[on(Ending { "finish_reason": finish_reason, "error": error_message, "usage": Usage })]
#[on(Usage { "tokens": { "input_tokens": prompt_tokens, "output_tokens": output_tokens,
                         "reasoning_tokens": reasoning_tokens },
             "cached_tokens": cache_read_tokens })]
#[finish(stop = ["COMPLETE", "STOP_SEQUENCE", "TOOL_CALL"], max_tokens = ["MAX_TOKENS"],
         content_filter = ["ERROR_TOXIC"], server = ["ERROR"], timeout = ["TIMEOUT"])]
pub struct Cohere;
