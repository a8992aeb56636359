//! Local servers that speak `openai-chat`. They need no key.

use super::OpenAiCompatible;
use crate::Adapter;

/// llama.cpp's server.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "llamacpp", base_url = "http://localhost:8080/v1")]
#[request(
    body = {
        "tool_choice": match tool_choice {
            auto => "auto", none => "none", required | named => "required",
        },
        "reasoning_effort": match effort { off | "on" => unset, _ => effort },
        "chat_template_kwargs": { "enable_thinking": match effort { off => false, _ => true } },
    },
    // A named choice would act as `auto`, so that tool is offered alone and required.
    tool = { "type": "function",
             "function": { "name": name, "description": description, "parameters": parameters } }
           if chosen,
)]
pub struct LlamaCpp;

/// LM Studio.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "lmstudio", base_url = "http://localhost:1234/v1")]
#[request(
    body = { "tool_choice": match tool_choice {
        auto => "auto", none => "none", required | named => "required",
    } },
    // A tool cannot be chosen by name, so it is offered alone and required.
    tool = { "type": "function",
             "function": { "name": name, "description": description, "parameters": parameters } }
           if chosen,
)]
pub struct LmStudio;

/// Ollama's compatible endpoint. It cuts a long prompt silently, so prefer the `ollama` route.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "ollama-openai",
          base_url = "${OLLAMA_HOST:-http://localhost:11434}", path = "/v1/chat/completions",
          models(path = "v1/models"))]
#[request(
    body = { "tool_choice": unset, "tools": tools if tool_choice != none },
    refuse("cannot force a tool call" if tool_choice == required | named),
)]
pub struct OllamaOpenAi;

/// vLLM.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiCompatible, name = "vllm", base_url = "http://localhost:8000/v1")]
#[request(
    body = {
        "reasoning_effort": match effort { off | "on" => unset, _ => effort },
        "chat_template_kwargs": { "enable_thinking": match effort { off => false, _ => true } },
    },
)]
pub struct Vllm;
