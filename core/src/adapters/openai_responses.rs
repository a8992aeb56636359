//! The `openai-responses` dialect.

use crate::Adapter;

/// OpenAI's Responses API, used without stored state.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(
    name = "openai-responses",
    base_url = "https://api.openai.com/v1",
    path = "/responses",
    key_env = "OPENAI_API_KEY",
    models()
)]
pub struct OpenAiResponses;
