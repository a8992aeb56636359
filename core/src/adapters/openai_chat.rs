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
pub struct OpenAiChat;
