//! The `openai-responses` dialect.

use crate::Adapter;

/// OpenAI's Responses API, used without stored state.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(
    name = "openai-responses",
    base_url = "https://api.openai.com/v1",
    path = "/responses",
    key_env = "OPENAI_API_KEY",
    models()
)]
#[response(framing = sse, terminator = "[DONE]")]
#[on({ "type": "response.output_text.delta" | "response.refusal.delta",
       "output_index": block, "item_id": block, "delta": text })]
#[on({ "type": "response.reasoning_summary_text.delta" | "response.reasoning_text.delta",
       "output_index": block, "item_id": block, "delta": reasoning })]
#[on({ "type": "response.function_call_arguments.delta",
       "output_index": block, "item_id": block, "delta": arguments })]
#[on({ "type": "response.output_text.annotation.added",
       "output_index": block, "item_id": block, "annotation": citation })]
#[on({ "type": "response.output_item.added", "output_index": block,
       "item": { "type": "function_call", "id": block, "call_id": call_id, "name": call_name } })]
#[on({ "type": "response.output_item.done", "output_index": block,
       "item": { "id": block } @ Item } => close)]
#[on({ "response": { "id": response_id, "model": model } })]
#[on({ "type": "response.completed" | "response.incomplete" | "response.failed",
       "response": Ending } => end)]
#[on({ whole "object": "response", whole "id": response_id, whole "model": model,
       whole "output": [block @ Item @ { "content": [{ "annotations": [citation] }] }] }
     @ Ending => end)]
#[on({ "type": "error", "message": error_message, "code": error_code } => fail)]
#[on({ "error": Problem })]
// A finished item repeats what was streamed, and some gateways stream none of it.
#[on(Item { "type": "message", "content": [{ "text" | "refusal": snapshot(text) }],
            "id": replay.id, "phase": replay.phase })]
#[on(else Item { "type": "reasoning", "id": replay.id,
                 "summary": replay.summary @ [{ "text": snapshot(reasoning) }],
                 "content": replay.content @ [{ "text" | "refusal": snapshot(reasoning) }],
                 "encrypted_content": keep(replay.encrypted_content) })]
#[on(else Item { "type": "function_call", "call_id": call_id, "name": call_name,
                 "arguments": snapshot(arguments), "id": replay.id, "namespace": replay.namespace,
                 "caller": replay.caller })]
#[on(else Item { ..replay } => opaque)]
#[on(Ending { "status": finish_reason, "incomplete_details": { "reason": finish_reason },
              "usage": Usage, "error": Problem })]
#[on(Usage { "input_tokens": prompt_tokens, "output_tokens": output_tokens,
             "total_tokens": total_tokens,
             "input_tokens_details": { "cached_tokens": cache_read_tokens,
                                       "cache_write_tokens": cache_write_tokens },
             "output_tokens_details": { "reasoning_tokens": reasoning_tokens } })]
#[on(Problem _ @ error_message
     | { "message": error_message, "code": error_code, "type": error_code } => fail)]
#[finish(stop = ["completed"], max_tokens = ["max_output_tokens"],
         content_filter = ["content_filter"], server = ["failed"])]
pub struct OpenAiResponses;
