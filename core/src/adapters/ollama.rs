//! The `ollama` dialect.

use crate::Adapter;

/// Ollama's native chat API.
#[derive(Adapter, Clone, Debug, Default)]
#[adapter(
    name = "ollama",
    base_url = "${OLLAMA_HOST:-http://localhost:11434}",
    path = "/api/chat",
    models(path = "api/tags", list = "models", id = "name")
)]
pub struct Ollama;
