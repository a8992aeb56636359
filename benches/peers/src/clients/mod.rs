//! The rows whose rivals are whole clients. All of them speak `openai-chat` here.

mod conversation;
mod encode;
mod http;
mod server;

use anyhow::Result;
use async_openai::config::OpenAIConfig;
use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use rig_core::providers::openai as rig_openai;
use tokenwire::adapters::OpenAiChat;
use tokenwire::{Credential, Route};

pub use self::server::{SERVE, serve};
use crate::report::Report;

const MODEL: &str = "gpt-4o-mini";
const KEY: &str = "unused";

pub fn rows(report: &mut Report) {
    encode::rows(report);
    http::rows(report);
}

fn tokenwire_client(url: &str) -> Result<tokenwire::Client> {
    let route = Route::new(OpenAiChat).base_url(url).credential(Credential::key(KEY));
    Ok(tokenwire::Client::builder().route(route).build()?)
}

fn async_openai_client(url: &str) -> async_openai::Client<OpenAIConfig> {
    async_openai::Client::with_config(OpenAIConfig::new().with_api_base(url).with_api_key(KEY))
}

fn genai_target(url: &str) -> genai::ServiceTarget {
    genai::ServiceTarget {
        endpoint: Endpoint::from_owned(format!("{url}/")),
        auth: AuthData::from_single(KEY),
        model: genai::ModelIden::new(AdapterKind::OpenAI, MODEL),
    }
}

fn rig_model(url: &str) -> rig_core::Model<rig_openai::wire::Chat> {
    rig_openai::OpenAIConfig::new(KEY).with_base_url(url).client().chat(MODEL)
}
