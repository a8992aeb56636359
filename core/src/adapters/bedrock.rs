//! The `bedrock` dialect.

use crate::Adapter;

/// Amazon Bedrock's ConverseStream.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "bedrock", path = "/model/{model}/converse-stream",
          base_url = "https://bedrock-runtime.${AWS_REGION:-us-east-1}.amazonaws.com",
          key_env = "AWS_BEARER_TOKEN_BEDROCK", auth = bearer_or_sigv4("bedrock"))]
#[request(
    body = {
        "system": [{ "text": system }],
        "messages": turns,
        "toolConfig": {
            "tools": tools,
            "toolChoice": match tool_choice {
                auto => { "auto": {} }, required => { "any": {} },
                named => { "tool": { "name": tool_choice.name } },
            },
        } if tool_choice != none,
        "inferenceConfig": { "maxTokens": max_tokens, "temperature": temperature,
                             "stopSequences": stop },
        "outputConfig": {
            "effort": match effort { low | medium | high | max | other => effort },
            "textFormat": match format { schema => { "type": "json_schema", "structure": {
                "jsonSchema": { "name": format.name, "schema": concat(closed(format.schema)) },
            } } },
        },
    },
    tool = { "toolSpec": { "name": name, "description": description,
                           "inputSchema": { "json": parameters } } },
    user = { "role": "user", "content": [
        ..blocks(tool_result, text, image, document),
        // A document is refused in a message with no text.
        { "text": "(see attachment)" } if blocks(document) && !text,
        { "cachePoint": match cache {
            short => { "type": "default" }, long => { "type": "default", "ttl": "1h" },
        } } if last,
    ] },
    assistant = [
        { "role": "user", "content": [{ "text": "(start)" }] } if first,
        { "role": "assistant", "content": blocks(reasoning, text, tool_call, opaque) },
    ],
    text = { "text": text },
    reasoning = { "reasoningContent": {
        "redactedContent": replay.redactedContent,
        "reasoningText": { "text": text or "", "signature": replay.signature } if replay.signature,
    } } if followed,
    // Tool blocks are refused in a request that offers no tools, so there they become text.
    tool_call = { "toolUse": { "toolUseId": id, "name": name, "input": json(arguments) } }
                if tools && tool_choice != none
                else { "text": concat("Called ", name, " (", id, ") with ", arguments) },
    tool_result = { "toolResult": { "toolUseId": id, "status": "error" if is_error,
                                    "content": blocks(text, image, document) } }
                  if tools && tool_choice != none
                  else [
                      { "text": concat("Error" if is_error else "Result", " of ", id, ": ", text) },
                      ..blocks(image, document),
                  ],
    opaque = {
        "toolUse": { "toolUseId": replay.toolUseId, "name": replay.name, "type": replay.type,
                     "input": replay.input or {} } if replay.toolUse,
        "toolResult": { "toolUseId": replay.toolUseId, "type": replay.type, "status": replay.status,
                        "content": replay.content or [] } if replay.toolResult,
    } if tools && tool_choice != none,
    image = match source { data => { "image": { "source": { "bytes": data }, "format":
        match media_type {
            "image/png" => "png", "image/jpeg" => "jpeg", "image/gif" => "gif",
            "image/webp" => "webp",
        },
    } } },
    document = match source { data => { "document": {
        "name": concat("document-", serial), "source": { "bytes": data },
        "format": match media_type {
            "application/pdf" => "pdf", "text/plain" => "txt", "text/markdown" => "md",
            "text/csv" => "csv", "text/html" => "html",
        },
    } } },
    call_ids(max = 64, symbols = "_-"),
    merge_turns = true,
    omits(session_id, citations),
)]
#[response(framing = event_stream)]
#[on(event = "contentBlockDelta", { "contentBlockIndex": block, "delta": Block })]
#[on(event = "contentBlockStart", { "contentBlockIndex": block, "start": Block } => start)]
#[on(event = "contentBlockStop", { "contentBlockIndex": block } => close)]
#[on({ whole "output": { "message": { "content": [block @ Block] } }, "stopReason": finish_reason,
       "usage": { "inputTokens": input_tokens, "outputTokens": output_tokens,
                  "cacheReadInputTokens": cache_read_tokens,
                  "cacheWriteInputTokens": cache_write_tokens } })]
#[on({ "message" | "Message": error_message!, "originalStatusCode": error_code } => fail)]
#[on(Block { "text": text, "citation": citation,
             "citationsContent": { "content": [{ "text": text }], "citations": [citation] },
             "reasoningContent": Reasoning | { "reasoningText": Reasoning } })]
#[on(Block { "toolUse": { "type": "server_tool_use", ..replay } } => opaque, replay.toolUse)]
#[on(else Block { "toolUse": { "toolUseId": call_id, "name": call_name, "input": arguments } })]
#[on(Block { "toolResult": { "toolUseId": _, ..replay } } => opaque, replay.toolResult)]
#[on(else Block { "toolResult": keep(replay.content) } => opaque)]
#[on(Reasoning { "text": reasoning, "signature": keep(replay.signature),
                 "redactedContent": keep(replay.redactedContent) })]
#[finish(stop = ["end_turn", "tool_use", "stop_sequence"],
         max_tokens = ["max_tokens", "model_context_window_exceeded"],
         content_filter = ["guardrail_intervened", "content_filtered"],
         server = ["malformed_model_output", "malformed_tool_use"])]
pub struct Bedrock;
