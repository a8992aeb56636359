//! The `cohere` dialect.

use crate::Adapter;

/// Cohere's chat API, version 2.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "cohere", base_url = "https://api.cohere.com/v2", path = "/chat",
          key_env = ["CO_API_KEY", "COHERE_API_KEY"],
          models(path = "/v1/models?endpoint=chat", list = "models", id = "name",
                 cursor = "next_page_token" => "page_token"))]
pub struct Cohere;
