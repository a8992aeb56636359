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
#[request(
    body = {
        "model": model, "stream": true, "store": false,
        // A model that cannot reason refuses to be asked for its reasoning.
        "include": ["reasoning.encrypted_content"] if model != "gpt-3*" | "gpt-4*" | "chatgpt*",
        "instructions": system, "input": turns, "tools": tools,
        "tool_choice": match tool_choice {
            auto => "auto", none => "none", required => "required",
            named => { "type": "function", "name": tool_choice.name },
        },
        "temperature": temperature, "max_output_tokens": max_tokens,
        "reasoning": match effort {
            off => { "effort": "none" },
            _ => { "effort": effort, "summary": "auto" },
        },
        "text": { "format": match format {
            json => { "type": "json_object" },
            schema => { "type": "json_schema", "name": format.name, "strict": true,
                        "schema": strict(format.schema) },
        } },
        "prompt_cache_key": session_id, "prompt_cache_retention": "24h" if cache == long,
    },
    tool = { "type": "function", "name": name, "description": description,
             "parameters": parameters, "strict": false },
    user = [..blocks(tool_result),
            { "type": "message", "role": "user", "content": blocks(text, image, document) }],
    // An item's id is refused without the reasoning that came before it.
    assistant = blocks(reasoning, tool_call, opaque, text => {
        "type": "message", "role": "assistant", "id": replay.id if blocks(reasoning),
        "status": "completed" if replay.id && blocks(reasoning), "phase": replay.phase,
        "content": [{ "type": "output_text", "text": text, "annotations": [] }],
    } if text),
    text = { "type": "input_text", "text": text },
    // Nothing is stored, so an item must carry its own content, and something must follow it.
    // One with a `format` is a gateway's for another vendor, which may sign after its answer.
    reasoning = { "type": "reasoning", "summary": replay.summary or [], ..replay }
                if (replay.encrypted_content || replay.content) && (followed || replay.format),
    tool_call = { "type": "function_call", "id": replay.id if blocks(reasoning), "call_id": id,
                  "name": name, "arguments": arguments, ..replay },
    opaque = replay,
    tool_result = { "type": "function_call_output", "call_id": id,
                    "output": blocks(text, image, document) if media else text },
    image = { "type": "input_image", "detail": "auto",
              "image_url": url or concat("data:", media_type, ";base64,", data) },
    document = { "type": "input_file", "file_url": url } or {
        "type": "input_file",
        "filename": concat("document-", serial, ".pdf" if media_type == "application/pdf"),
        "file_data": concat("data:", media_type, ";base64,", data),
    },
    call_ids(max = 64),
    unsupported(stop),
    omits(is_error, citations),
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
       "item": { "type": "function_call", "id": block, "call_id": call_id @ block,
                 "name": call_name } })]
#[on({ "type": "response.output_item.done", "output_index": block,
       "item": { "id": block, "call_id": block } @ Item } => close)]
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
#[on(else Item { "type": "reasoning", "id": replay.id, "format": replay.format,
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

/// OpenAI, through its Responses API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiResponses, name = "openai")]
pub struct OpenAi;
