//! The `gemini` dialect.

use crate::Adapter;

/// Google's Gemini API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "gemini", base_url = "https://generativelanguage.googleapis.com/v1beta",
          path = "/models/{model}:streamGenerateContent?alt=sse",
          key_env = ["GOOGLE_API_KEY", "GEMINI_API_KEY"], auth = header("x-goog-api-key"),
          models(list = "models", id = "name", strip_prefix = "models/",
                 cursor = "nextPageToken" => "pageToken"))]
#[request(
    body = {
        "systemInstruction": { "parts": [{ "text": system }] },
        "contents": turns,
        "tools": [{ "functionDeclarations": tools }, ..extra_tools],
        "toolConfig": { "functionCallingConfig": match tool_choice {
            auto => { "mode": "AUTO" }, none => { "mode": "NONE" }, required => { "mode": "ANY" },
            named => { "mode": "ANY", "allowedFunctionNames": [tool_choice.name] },
        } },
        "generationConfig": {
            "temperature": temperature, "maxOutputTokens": max_tokens, "stopSequences": stop,
            "thinkingConfig": { "thinkingBudget": 0 } if effort == off else {
                "includeThoughts": true,
                "thinkingLevel": match effort {
                    minimal => "MINIMAL", low => "LOW", medium => "MEDIUM", high => "HIGH",
                    "xhigh" => "XHIGH", other => effort,
                },
            },
            "responseMimeType": "application/json" if format,
            "responseJsonSchema": inlined(format.schema),
        },
    },
    tool = { "name": name, "description": description,
             "parametersJsonSchema": inlined(parameters) },
    user = { "role": "user", "parts": [
        ..blocks(tool_result), ..attachments(image, document), ..blocks(text, image, document),
    ] },
    assistant = [
        { "role": "user", "parts": [{ "text": "(start)" }] } if first,
        { "role": "model", "parts": blocks(reasoning, text, tool_call, opaque) },
    ],
    text = { "text": text or "", "thoughtSignature": replay.thoughtSignature },
    reasoning = { "text": text or "", "thought": true, "thoughtSignature": replay.thoughtSignature }
                if replay.thoughtSignature,
    // Gemini signs only the first of its own parallel calls. Other models' need the stand-in.
    tool_call = {
        "functionCall": { "id": id, "name": name, "args": json(arguments) },
        "thoughtSignature": replay.thoughtSignature
                            or ("skip_thought_signature_validator" if !native),
    },
    opaque = replay,
    tool_result = { "functionResponse": {
        "id": id, "name": name,
        "response": { "error": text or "(see attachment)" } if is_error
                    else { "output": text or "(see attachment)" },
    } },
    image = { "inlineData": { "mimeType": media_type, "data": data } } if data
            else { "fileData": { "mimeType": media_type, "fileUri": url } },
    document = { "inlineData": { "mimeType": media_type, "data": data } } if data
               else { "fileData": { "mimeType": media_type, "fileUri": url } },
    merge_turns = true,
    omits(cache, session_id, citations),
)]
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
