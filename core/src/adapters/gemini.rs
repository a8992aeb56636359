//! The `gemini` dialect.

use crate::Adapter;

/// Google's Gemini API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "gemini", base_url = "https://generativelanguage.googleapis.com/v1beta",
          path = "/models/{model}:streamGenerateContent?alt=sse",
          key_env = ["GOOGLE_API_KEY", "GEMINI_API_KEY"], auth = header("x-goog-api-key"),
          models(list = "models", id = "name", strip_prefix = "models/",
                 cursor = "nextPageToken" => "pageToken"))]
pub struct Gemini;
