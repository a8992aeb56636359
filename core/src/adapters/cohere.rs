//! The `cohere` dialect.

use crate::Adapter;

/// Cohere's chat API, version 2.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "cohere", base_url = "https://api.cohere.com/v2", path = "/chat",
          key_env = ["CO_API_KEY", "COHERE_API_KEY"],
          models(path = "/v1/models?endpoint=chat", list = "models", id = "name",
                 cursor = "next_page_token" => "page_token"))]
#[request(
    body = {
        "model": model, "stream": true,
        "messages": [{ "role": "system", "content": system }, ..turns],
        "tools": tools,
        "tool_choice": match tool_choice {
            auto => unset, none => "NONE", required | named => "REQUIRED",
        },
        "temperature": temperature, "max_tokens": max_tokens, "stop_sequences": stop,
        "thinking": match effort { off => { "type": "disabled" }, "on" => { "type": "enabled" } },
        "response_format": match format {
            json => { "type": "json_object" },
            schema => { "type": "json_object", "json_schema": format.schema },
        },
    },
    // A tool cannot be chosen by name, so it is offered alone and required.
    tool = { "type": "function",
             "function": { "name": name, "description": description, "parameters": parameters } }
           if chosen,
    user = [..blocks(tool_result), {
        "role": "user",
        "content": [..attachments(image), ..blocks(text, image)] if media else text,
    }],
    // Beside calls, text is taken only as their plan.
    assistant = {
        "role": "assistant",
        "content": blocks(reasoning, text if !blocks(tool_call)),
        "tool_plan": join(reasoning if replay.tool_plan, text) if blocks(tool_call),
        "tool_calls": blocks(tool_call),
    },
    text = { "type": "text", "text": text },
    reasoning = { "type": "thinking", "thinking": text } if !replay.tool_plan && !foreign,
    tool_call = { "id": id, "type": "function",
                  "function": { "name": name, "arguments": arguments } },
    tool_result = { "role": "tool", "tool_call_id": id, "content": text or "(see attachment)" },
    image = { "type": "image_url",
              "image_url": { "url": url or concat("data:", media_type, ";base64,", data) } },
    unsupported(document),
    omits(cache, session_id, is_error, opaque, citations),
)]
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
