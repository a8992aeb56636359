//! The arguments that say where a call goes, and how.

use std::{path::PathBuf, time::Duration};

use clap::{Args, ValueEnum};
use tokenwire::{Client, ClientBuilder, Credential, ThinkTags};

use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct Config {
    /// Routes and settings [default: config.toml in $TOKENWIRE_HOME or ~/.tokenwire]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Config {
    pub(crate) fn builder(&self) -> Result<ClientBuilder, Exit> {
        match &self.config {
            Some(file) => Client::builder().config_file(file),
            None => Client::builder().home_config(),
        }
        .map_err(Exit::usage)
    }
}

/// What overrides a route's own address and settings.
#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Overrides {
    /// Send to this URL; a vendor's default key follows only to its own host or to loopback
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    #[command(flatten)]
    config: Config,
    /// How many tries may follow the first [default: 5]
    #[arg(long, value_name = "N")]
    max_retries: Option<u32>,
    /// How long the server may stay silent [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    idle_timeout: Option<Duration>,
}

impl Overrides {
    pub(crate) fn builder(&self, route: &str) -> Result<ClientBuilder, Exit> {
        let builder = self.config.builder()?;
        let mut route = builder.get_route(route)?;
        if let Some(url) = &self.base_url {
            route = route.base_url(url);
        }
        if let Some(name) = &self.key_env {
            route = route.credential(Credential::env(name));
        }
        let (max_retries, idle) = (self.max_retries, self.idle_timeout);
        Ok(builder.route(route.settings(move |settings| {
            settings.retry.max_retries = max_retries.unwrap_or(settings.retry.max_retries);
            settings.timeouts.idle = idle.unwrap_or(settings.timeouts.idle);
        })))
    }
}

#[derive(Args)]
pub(crate) struct Connection {
    /// The model, such as deepseek/deepseek-v4-flash; `tokenwire providers` lists the routes
    #[arg(short, long, value_name = "ROUTE/MODEL")]
    pub(crate) model: String,
    #[command(flatten)]
    overrides: Overrides,
    /// What to make of <think> tags in the text
    #[arg(long, value_name = "MODE")]
    think_tags: Option<Tags>,
}

impl Connection {
    pub(crate) fn builder(&self) -> Result<ClientBuilder, Exit> {
        let name = self.model.split_once('/').map_or("", |(route, _)| route);
        let mut builder = self.overrides.builder(name)?;
        if let Some(tags) = self.think_tags {
            let route = builder.get_route(name)?;
            builder = builder.route(route.settings(move |s| s.decode.think_tags = tags.into()));
        }
        Ok(builder)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Tags {
    /// They are ordinary text
    Keep,
    /// What they enclose is reasoning
    Split,
    /// As `split`, for a model whose prompt already holds the opening tag
    StartsInside,
}

impl From<Tags> for ThinkTags {
    fn from(tags: Tags) -> Self {
        match tags {
            Tags::Keep => Self::Keep,
            Tags::Split => Self::Split,
            Tags::StartsInside => Self::StartsInside,
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}
