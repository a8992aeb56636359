//! The `gemini` dialect.

use crate::Adapter;

/// Google's Gemini API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "gemini", base_url = "https://generativelanguage.googleapis.com/v1beta",
          path = "/models/{model}:streamGenerateContent?alt=sse",
          key_env = ["GOOGLE_API_KEY", "GEMINI_API_KEY"], auth = header("x-goog-api-key"),
          models(list = "models", id = "name", strip_prefix = "models/",
                 cursor = "nextPageToken" => "pageToken"))]
#[response(framing = sse)]
#[on({ "responseId": response_id, "modelVersion": model, "candidates": [Candidate],
       "usageMetadata": { "promptTokenCount": prompt_tokens, "candidatesTokenCount": answer_tokens,
                          "cachedContentTokenCount": cache_read_tokens,
                          "thoughtsTokenCount": reasoning_tokens } })]
#[on({ "promptFeedback": { "blockReason": "OTHER" @ error_code } } => fail)]
#[on(else { "promptFeedback": { "blockReason": finish_reason, "blockReasonMessage": error_message } })]
#[on({ "error": _ @ { "code": error_code, "status": error_code, "message": error_message } } => fail)]
#[on(Candidate { "content": { "parts": [Part] }, "groundingMetadata": citation,
                 "citationMetadata": { "citations" | "citationSources": [citation] },
                 "finishReason": finish_reason, "finishMessage": error_message })]
#[on(Part { "functionCall": { "name": call_name!, "id": call_id, "args": arguments },
            "thoughtSignature": replay.thoughtSignature } => start)]
#[on(else Part { "functionCall": {}, "thoughtSignature": replay.thoughtSignature } => tool_call)]
#[on(else Part { "executableCode" | "codeExecutionResult" | "toolCall" | "toolResponse"
                 | "inlineData" | "fileData": _, ..replay } => opaque, start, close)]
// A signature goes back on the part that carried it, so that part is a block by itself.
#[on(else Part { "thought": true, "text": reasoning,
                 "thoughtSignature": keep(replay.thoughtSignature)! } => start, close)]
#[on(else Part { "thought": true, "text": reasoning })]
#[on(else Part { "text": text, "thoughtSignature": keep(replay.thoughtSignature)! } => start, close)]
#[on(else Part { "text": text })]
#[on(Part { "functionCall": { "partialArgs": [with(Gemini::partial_argument)] } })]
#[on(Part { "functionCall": { "willContinue": true } })]
#[on(else Part { "functionCall": {} } => tool_call, with(Gemini::end_arguments), close)]
#[finish(stop = ["STOP"], max_tokens = ["MAX_TOKENS"],
         content_filter = ["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII",
                           "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION",
                           "MODEL_ARMOR", "JAILBREAK"],
         server = ["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MALFORMED_RESPONSE"],
         invalid_request = ["MISSING_THOUGHT_SIGNATURE"])]
pub struct Gemini;
