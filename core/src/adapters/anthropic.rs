//! The `anthropic` dialect.

use crate::Adapter;

/// Anthropic's Messages API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "anthropic", base_url = "https://api.anthropic.com/v1", path = "/messages",
          key_env = "ANTHROPIC_API_KEY", auth = header("x-api-key"),
          headers = { "anthropic-version": "2023-06-01" },
          models(cursor = "last_id" => "after_id", more = "has_more"))]
#[request(
    body = {
        "model": model, "stream": true, "max_tokens": max_tokens or 8192,
        "system": system, "messages": turns, "tools": tools,
        "tool_choice": match tool_choice {
            auto => { "type": "auto" }, none => { "type": "none" }, required => { "type": "any" },
            named => { "type": "tool", "name": tool_choice.name },
        },
        "temperature": temperature, "stop_sequences": stop,
        "thinking": match effort {
            off => { "type": "disabled" },
            _ => { "type": "adaptive", "display": "summarized" },
        },
        "output_config": {
            "effort": match effort { off => unset, low | medium | high | max | other => effort },
            "format": match format {
                schema => { "type": "json_schema", "schema": closed(format.schema) },
            },
        },
        "cache_control": match cache {
            short => { "type": "ephemeral" }, long => { "type": "ephemeral", "ttl": "1h" },
        },
    },
    tool = { "name": name, "description": description, "input_schema": parameters },
    user = { "role": "user", "content": blocks(tool_result, text, image, document) },
    assistant = { "role": "assistant", "content": blocks(reasoning, text, tool_call, opaque) },
    text = { "type": "text", "text": text, "citations": citations if native },
    // A turn may not end in thinking.
    reasoning = ({ "type": "redacted_thinking", "data": replay.data }
                 or ({ "type": "thinking", "thinking": text or "", "signature": replay.signature }
                     if replay.signature)) if followed,
    tool_call = { "type": "tool_use", "id": id, "name": name, "input": json(arguments),
                  "caller": replay.caller },
    opaque = replay,
    tool_result = { "type": "tool_result", "tool_use_id": id, "is_error": is_error,
                    "content": blocks(text, image, document) },
    image = { "type": "image", "source": match source {
        data => { "type": "base64", "media_type": media_type, "data": data },
        url => { "type": "url", "url": url },
    } },
    document = { "type": "document", "source": match source {
        data => match media_type {
            "application/pdf" => { "type": "base64", "media_type": media_type, "data": data },
        },
        url => { "type": "url", "url": url },
    } },
    refuse("cannot force a tool call while the model thinks"
           if tool_choice == required | named && effort && effort != off),
    call_ids(max = 64, symbols = "_-"),
    merge_turns = true,
    omits(session_id),
)]
#[response(framing = sse)]
#[on({ "type": "content_block_delta", "index": block, "delta": Delta })]
#[on({ "type": "content_block_start", "index": block, "content_block": Block } => start)]
#[on({ "type": "content_block_stop", "index": block } => close)]
#[on({ "type": "message_start", "message": Message })]
#[on({ "type": "message_delta", "delta": { "stop_reason": finish_reason }, "usage": Usage })]
#[on({ "type": "message_stop" } => end)]
#[on({ "type": "message" } @ Message => end)]
#[on({ "error": _ @ error_message | { "type": error_code, "message": error_message } } => fail)]
#[on(Message { "id": response_id, "model": model, "content": [block @ Block],
               "stop_reason": finish_reason, "usage": Usage })]
#[on(Block { "type": "text", "text": text, "citations": [citation] })]
#[on(else Block { "type": "thinking" | "redacted_thinking", "thinking": reasoning,
                  "signature": keep(replay.signature), "data": keep(replay.data) })]
#[on(else Block { "type": "tool_use", "id": call_id, "name": call_name, "input": arguments,
                  "caller": replay.caller })]
#[on(else Block { ..replay } => opaque)]
#[on(Delta { "text": text, "citation": citation, "partial_json": arguments })]
#[on(Delta { "thinking": reasoning, "signature": keep(replay.signature) })]
#[on(Delta { "content": keep(replay.content),
             "encrypted_content": keep(replay.encrypted_content) } => opaque)]
#[on(Usage { "input_tokens": input_tokens, "output_tokens": output_tokens,
             "cache_read_input_tokens": cache_read_tokens,
             "cache_creation_input_tokens": cache_write_tokens,
             "output_tokens_details": { "thinking_tokens": reasoning_tokens } })]
#[finish(stop = ["end_turn", "stop_sequence", "tool_use"], content_filter = ["refusal"],
         max_tokens = ["max_tokens", "model_context_window_exceeded"], timeout = ["timeout_error"],
         quota = ["billing_error"])]
pub struct Anthropic;
