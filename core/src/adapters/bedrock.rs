//! The `bedrock` dialect.

use crate::Adapter;

/// Amazon Bedrock's ConverseStream.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "bedrock", path = "/model/{model}/converse-stream",
          base_url = "https://bedrock-runtime.${AWS_REGION:-us-east-1}.amazonaws.com",
          key_env = "AWS_BEARER_TOKEN_BEDROCK", auth = bearer_or_sigv4("bedrock"))]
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
