//! The `anthropic` dialect.

use crate::Adapter;

/// Anthropic's Messages API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(name = "anthropic", base_url = "https://api.anthropic.com/v1", path = "/messages",
          key_env = "ANTHROPIC_API_KEY", auth = header("x-api-key"),
          headers = { "anthropic-version": "2023-06-01" },
          models(cursor = "last_id" => "after_id", more = "has_more"))]
pub struct Anthropic;
