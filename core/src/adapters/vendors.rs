//! Hosted vendors that speak `openai-chat`, each with its deviations.

use super::OpenAiChat;
use crate::Adapter;

/// What nearly every compatible server takes: `max_tokens`, and none of OpenAI's own fields.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiChat, name = "openai-compatible",
          base_url = "${OPENAI_COMPATIBLE_BASE_URL}")]
#[request(
    body = { "max_completion_tokens": unset, "max_tokens": max_tokens },
    unsupported(document),
    omits(cache, session_id),
)]
pub struct OpenAiCompatible;

/// Azure OpenAI. The model is a deployment's name.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiChat, name = "azure", base_url = "${AZURE_OPENAI_ENDPOINT}",
          key_env = "AZURE_OPENAI_API_KEY", auth = header("api-key"), models = none,
          path = "/openai/deployments/{model}/chat/completions?api-version=2025-04-01-preview")]
#[request(
    body = { "response_format": match format {
        json => { "type": "json_object" },
        schema => { "type": "json_schema", "json_schema": {
            "name": format.name, "strict": true, "schema": strict(format.schema),
        } },
    } },
    omits(cache, session_id),
)]
pub struct Azure;

/// Cerebras.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "cerebras", base_url = "https://api.cerebras.ai/v1",
          key_env = "CEREBRAS_API_KEY")]
#[request(
    body = { "max_tokens": unset, "max_completion_tokens": max_tokens },
    assistant = { "reasoning_content": unset },
)]
pub struct Cerebras;

/// Alibaba's DashScope, outside China. The effort `on` switches thinking on.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "dashscope",
          base_url = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
          key_env = "DASHSCOPE_API_KEY")]
#[request(
    body = { "reasoning_effort": unset,
             "enable_thinking": match effort { off => false, "on" => true } },
)]
pub struct DashScope;

/// DeepInfra.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "deepinfra",
          base_url = "https://api.deepinfra.com/v1/openai", key_env = "DEEPINFRA_API_KEY")]
pub struct DeepInfra;

/// DeepSeek.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "deepseek", base_url = "https://api.deepseek.com",
          key_env = "DEEPSEEK_API_KEY")]
#[request(
    body = {
        "thinking": match effort { off => { "type": "disabled" }, _ => { "type": "enabled" } },
        "reasoning_effort": match effort { off => unset, low | high | max | other => effort },
        "response_format": match format { json => { "type": "json_object" } },
    },
    // A past turn without `reasoning_content` is refused, even one from another model.
    assistant = { "content": text or "", "reasoning_content": join(reasoning) or "" },
    refuse("cannot force a tool call while the model thinks"
           if tool_choice == required | named && effort && effort != off),
)]
pub struct DeepSeek;

/// Fireworks. Kimi's call ids repeat from turn to turn, and it needs them as they were.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "fireworks",
          base_url = "https://api.fireworks.ai/inference/v1", key_env = "FIREWORKS_API_KEY")]
#[request(call_ids(unique = false))]
pub struct Fireworks;

/// Gemini's OpenAI-compatible endpoint.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "gemini-openai",
          base_url = "https://generativelanguage.googleapis.com/v1beta/openai",
          key_env = "GEMINI_API_KEY", models(strip_prefix = "models/"))]
#[request(
    tool_call = { "extra_content": replay.extra_content or (
        { "google": { "thought_signature": "skip_thought_signature_validator" } } if !native
    ) },
)]
pub struct GeminiOpenAi;

/// Groq.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "groq", base_url = "https://api.groq.com/openai/v1",
          key_env = "GROQ_API_KEY")]
#[request(
    body = { "max_tokens": unset, "max_completion_tokens": max_tokens },
    assistant = { "reasoning_content": unset },
)]
pub struct Groq;

/// Hugging Face's router.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "huggingface",
          base_url = "https://router.huggingface.co/v1", key_env = "HF_TOKEN")]
pub struct HuggingFace;

/// MiniMax. Its reasoning comes inside `<think>` tags.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "minimax", base_url = "https://api.minimax.io/v1",
          key_env = "MINIMAX_API_KEY")]
#[request(unsupported(effort))]
pub struct MiniMax;

/// Mistral, which refuses any field that it does not know.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "mistral", base_url = "https://api.mistral.ai/v1",
          key_env = "MISTRAL_API_KEY")]
#[request(
    body = { "stream_options": unset },
    user = [
        ..blocks(tool_result),
        // A user may not speak directly after a tool.
        { "role": "assistant", "content": "(results received)" }
            if blocks(tool_result) && (text || media),
        { "role": "user",
          "content": [..attachments(image, document), ..blocks(text, image, document)] if media
                     else text },
    ],
    assistant = { "reasoning_content": unset, "reasoning": unset, "reasoning_details": unset },
    document = { "type": "document_url",
                 "document_url": url or concat("data:", media_type, ";base64,", data) },
    call_ids(min = 9, max = 9, symbols = ""),
)]
pub struct Mistral;

/// Moonshot's Kimi. The effort `on` switches thinking on.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "moonshot", base_url = "https://api.moonshot.ai/v1",
          key_env = "MOONSHOT_API_KEY")]
#[request(
    body = {
        "reasoning_effort": unset,
        "thinking": match effort { off => { "type": "disabled" }, "on" => { "type": "enabled" } },
    },
    assistant = { "reasoning_content": join(reasoning) or ("" if blocks(tool_call)) },
    refuse("can force a tool call only with the effort `off`"
           if tool_choice == required | named && effort != off),
    call_ids(unique = false),
)]
pub struct Moonshot;

/// NVIDIA NIM.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "nvidia",
          base_url = "https://integrate.api.nvidia.com/v1", key_env = "NVIDIA_API_KEY")]
#[request(unsupported(effort))]
pub struct Nvidia;

/// OpenRouter.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiChat, name = "openrouter", base_url = "https://openrouter.ai/api/v1",
          key_env = "OPENROUTER_API_KEY")]
#[request(
    body = {
        "reasoning_effort": unset, "prompt_cache_key": unset, "prompt_cache_retention": unset,
        "reasoning": { "effort": match effort { off => "none", _ => effort } },
        "session_id": session_id,
        "cache_control": match cache {
            short => { "type": "ephemeral" }, long => { "type": "ephemeral", "ttl": "1h" },
        } if model == "anthropic/*",
    },
    document = { "type": "file", "file": {
        "filename": concat("document-", serial, ".pdf" if media_type == "application/pdf" || url),
        "file_data": url or concat("data:", media_type, ";base64,", data),
    } },
    // It would switch thinking off and say nothing.
    refuse("cannot force a tool call while an Anthropic model thinks"
           if model == "anthropic/*" && tool_choice == required | named && effort && effort != off),
    call_ids(max = 40, symbols = "_-.:"),
)]
pub struct OpenRouter;

/// Perplexity. It has no tools, so other models' calls become text.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "perplexity", base_url = "https://api.perplexity.ai",
          key_env = "PERPLEXITY_API_KEY", models = none)]
#[request(
    body = { "stream_options": unset },
    user = { "role": "user", "content": [
        ..blocks(tool_result => { "type": "text", "text": concat("Result of ", name, ": ", text) }),
        ..attachments(image), ..blocks(text, image),
    ] if media else join(tool_result => concat("Result of ", name, ": ", text), text) },
    assistant = { "content": join(text, tool_call => concat("Called ", name, " with ", arguments)),
                  "tool_calls": unset },
    merge_turns = true,
    unsupported(tools, tool_choice),
    omits(reasoning),
)]
pub struct Perplexity;

/// SambaNova.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "sambanova", base_url = "https://api.sambanova.ai/v1",
          key_env = "SAMBANOVA_API_KEY")]
pub struct SambaNova;

/// Together. The effort `on` switches a hybrid model to thinking.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "together", base_url = "https://api.together.ai/v1",
          key_env = "TOGETHER_API_KEY", models(list = ""))]
#[request(
    body = {
        "reasoning": { "enabled": match effort { off => false, "on" => true, _ => unset } },
        "reasoning_effort": match effort { off | "on" => unset, _ => effort },
    },
)]
pub struct Together;

/// xAI's Grok.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "xai", base_url = "https://api.x.ai/v1",
          key_env = "XAI_API_KEY")]
#[request(body = { "max_tokens": unset, "max_completion_tokens": max_tokens })]
pub struct Xai;

/// Z.ai's GLM. The effort `on` switches thinking on.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "zai", base_url = "https://api.z.ai/api/paas/v4",
          key_env = "ZAI_API_KEY")]
#[request(
    body = {
        "thinking": match effort { off => { "type": "disabled" }, _ => { "type": "enabled" } },
        "reasoning_effort": match effort { off | "on" => unset, _ => effort },
        "tool_choice": match tool_choice { auto => "auto", none => unset },
        "tools": tools if tool_choice != none,
        "response_format": match format { json => { "type": "json_object" } },
    },
)]
pub struct Zai;
