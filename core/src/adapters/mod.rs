//! The built-in routes. Each dialect is a feature, which brings the vendors that speak it.

#[cfg(feature = "anthropic")]
mod anthropic;
#[cfg(feature = "bedrock")]
mod bedrock;
#[cfg(feature = "cohere")]
mod cohere;
#[cfg(feature = "gemini")]
mod gemini;
#[cfg(feature = "gemini")]
mod gemini_arguments;
#[cfg(feature = "openai-chat")]
mod local;
#[cfg(feature = "ollama")]
mod ollama;
#[cfg(feature = "openai-chat")]
mod openai_chat;
#[cfg(feature = "openai-responses")]
mod openai_responses;
#[cfg(feature = "openai-chat")]
mod vendors;

macro_rules! routes {
    ($($feature:literal => $module:ident::{$($adapter:ident $(::$value:ident)?),* $(,)?},)*) => {
        $(#[cfg(feature = $feature)] pub use self::$module::{$($adapter),*};)*

        /// Every built-in adapter whose feature is on, with its default settings.
        pub static ALL: &[&(dyn crate::Adapter + Send + Sync)] =
            &[$($(#[cfg(feature = $feature)] &$adapter $(::$value)?,)*)*];
    };
}

routes! {
    "anthropic" => anthropic::{Anthropic},
    "bedrock" => bedrock::{Bedrock},
    "cohere" => cohere::{Cohere},
    "gemini" => gemini::{Gemini},
    "ollama" => ollama::{Ollama::DEFAULT},
    "openai-chat" => openai_chat::{OpenAiChat},
    "openai-responses" => openai_responses::{OpenAiResponses, OpenAi},
    "openai-chat" => vendors::{
        Azure, Cerebras, DashScope, DeepInfra, DeepSeek, Fireworks, GeminiOpenAi, Groq, HuggingFace,
        MiniMax, Mistral, Moonshot, Nvidia, OpenAiCompatible, OpenRouter, Perplexity, SambaNova,
        Together, Xai, Zai,
    },
    "openai-chat" => local::{LlamaCpp, LmStudio, OllamaOpenAi, Vllm},
}
