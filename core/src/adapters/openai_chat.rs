//! The `openai-chat` dialect.

use crate::Adapter;

/// OpenAI's Chat Completions, and what compatible servers send.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(
    name = "openai-chat",
    base_url = "https://api.openai.com/v1",
    path = "/chat/completions",
    key_env = "OPENAI_API_KEY",
    models()
)]
#[request(
    body = {
        "model": model, "stream": true, "stream_options": { "include_usage": true },
        "messages": [{ "role": "system", "content": system }, ..turns],
        "tools": tools,
        "tool_choice": match tool_choice {
            auto => "auto", none => "none", required => "required",
            named => { "type": "function", "function": { "name": tool_choice.name } },
        },
        "temperature": temperature, "max_completion_tokens": max_tokens, "stop": stop,
        "reasoning_effort": match effort { off => "none", _ => effort },
        "response_format": match format {
            json => { "type": "json_object" },
            schema => { "type": "json_schema",
                        "json_schema": { "name": format.name, "schema": format.schema } },
        },
        "prompt_cache_key": session_id, "prompt_cache_retention": "24h" if cache == long,
    },
    tool = { "type": "function",
             "function": { "name": name, "description": description, "parameters": parameters } },
    // A tool message holds only text, so its media follow in a user message.
    user = [..blocks(tool_result), {
        "role": "user",
        "content": [..attachments(image, document), ..blocks(text, image, document)] if media
                   else text,
    }],
    // Reasoning goes back under the spelling that it came in.
    assistant = {
        "role": "assistant",
        "content": (blocks(reasoning, text) if blocks(reasoning)) or text or null,
        "reasoning_content": join(reasoning if replay.reasoning_content),
        "reasoning": join(reasoning if replay.reasoning),
        "reasoning_details": blocks(reasoning => match replay.type {
            "reasoning.summary" => { "summary": text or "", ..replay },
            _ => { "text": text, ..replay },
        }),
        "tool_calls": blocks(tool_call),
    },
    text = { "type": "text", "text": text },
    reasoning = { "type": "thinking", "thinking": [{ "type": "text", "text": text }] }
                if replay.thinking,
    tool_call = { "id": id, "type": "function", "extra_content": replay.extra_content,
                  "function": { "name": name, "arguments": arguments } },
    tool_result = { "role": "tool", "tool_call_id": id, "content": text or "(see attachment)" },
    image = { "type": "image_url",
              "image_url": { "url": url or concat("data:", media_type, ";base64,", data) } },
    document = match source { data => { "type": "file", "file": {
        "filename": concat("document-", serial, ".pdf" if media_type == "application/pdf"),
        "file_data": concat("data:", media_type, ";base64,", data),
    } } },
    call_ids(max = 40),
    omits(is_error, opaque, citations),
)]
#[response(framing = sse, terminator = "[DONE]")]
#[on({ "id": response_id, "model": model })]
#[on({ "choices": [Choice], "x_groq": { "usage": Usage }, "usage": Usage })]
#[on({ "error" | "error_message": Problem })]
#[on({ "base_resp": { "status_code": 0 } })]
#[on(else { "base_resp": { "status_code": error_code!, "status_msg": error_message } } => fail)]
#[on({ whole "object": "error", "message": error_message, "code": error_code } => fail)]
#[on({ whole "object": "chat.completion" } => end)]
#[on(Choice { "delta" | whole "message": Delta, "finish_reason": finish_reason,
              "usage": Usage, "error": Problem })]
// Reasoning has many spellings, and one delta may carry it in two of them.
#[on(Delta { "reasoning_details": [Detail] })]
#[on(Delta { "reasoning_content": fallback(reasoning) } => replay.reasoning_content)]
#[on(Delta { "reasoning": fallback(reasoning) } => replay.reasoning)]
#[on(Delta { "content": text | [Part], "refusal": text, "annotations": [citation],
             "tool_calls": [Call], "function_call": { "name": call_name, "arguments": arguments } })]
#[on(Detail { "data": keep(replay.data)!, ..replay } => reasoning, start, close)]
#[on(else Detail { "type": part, "index": part, "text" | "summary": reasoning,
                   "signature": keep(replay.signature), "id": replay.id, ..replay })]
#[on(Part { "thinking": reasoning | [{ "text": reasoning }] } => replay.thinking)]
#[on(Part { "text": text })]
#[on(Call { "index": block, "id": call_id, "extra_content": replay.extra_content,
            "function": { "name": call_name, "arguments": arguments } })]
#[on(Usage { "prompt_tokens": prompt_tokens, "completion_tokens": output_tokens,
             "total_tokens": total_tokens, "reasoning_tokens": reasoning_tokens,
             "prompt_cache_hit_tokens" | "cached_tokens" | "cache_read_input_tokens": cache_read_tokens,
             "cache_creation_input_tokens": cache_write_tokens,
             "prompt_tokens_details": { "cached_tokens": cache_read_tokens,
                                        "cache_write_tokens": cache_write_tokens },
             "completion_tokens_details": { "reasoning_tokens": reasoning_tokens } })]
#[on(Problem _ @ error_message | { "message": error_message, "code": error_code, "type": error_code,
                                   "status_code": error_code } => fail)]
#[finish(stop = ["stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence"],
         max_tokens = ["length", "max_tokens", "model_length"],
         content_filter = ["content_filter", "sensitive", "1026", "1027"],
         context_window_exceeded = ["model_context_window_exceeded"],
         server = ["error", "network_error", "insufficient_system_resource", "abort"],
         timeout = ["1001"], rate_limit = ["1002"], auth = ["1004"], quota = ["1008"],
         invalid_request = ["2013"])]
pub struct OpenAiChat;
