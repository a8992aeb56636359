//! Vendors that speak `openai-chat`, each with its deviations.

use super::OpenAiChat;
use crate::Adapter;

/// DeepSeek.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(extends = OpenAiChat, name = "deepseek", base_url = "https://api.deepseek.com",
          key_env = "DEEPSEEK_API_KEY")]
pub struct DeepSeek;
