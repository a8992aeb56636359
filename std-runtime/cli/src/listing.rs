//! The commands that say what there is: `providers` and `models`.

use std::io::{self, Write};

use clap::Args;

use crate::connection::{Config, Overrides};
use crate::{exit::Exit, output::printable};

#[derive(Args)]
pub(crate) struct Providers {
    #[command(flatten)]
    config: Config,
}

impl Providers {
    pub(crate) fn run(self) -> Result<(), Exit> {
        let builder = self.config.builder()?;
        let rows = builder.routes().map(|(name, route)| {
            let variables = route.key_variables();
            let is_set = |name: &&&str| std::env::var(name).is_ok_and(|key| !key.trim().is_empty());
            let key = match variables.iter().find(is_set) {
                Some(name) => format!("{name} (set)"),
                None => variables.first().unwrap_or(&"-").to_string(),
            };
            let url = route.url().map(|url| url.origin().ascii_serialization() + url.path());
            (name, key, url.unwrap_or_else(|_| route.adapter().endpoint().base_url.into()))
        });
        let rows: Vec<_> = rows.collect();
        let names = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
        let keys = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
        for (name, key, url) in rows {
            writeln!(io::stdout(), "{name:names$}  {key:keys$}  {url}")?;
        }
        Ok(())
    }
}

#[derive(Args)]
pub(crate) struct Models {
    /// The route, such as anthropic
    route: String,
    #[command(flatten)]
    overrides: Overrides,
}

impl Models {
    pub(crate) async fn run(self) -> Result<(), Exit> {
        let route = self.route.trim_end_matches('/');
        for model in self.overrides.builder(route)?.build()?.models(route).await? {
            writeln!(io::stdout(), "{route}/{}", printable(&model))?;
        }
        Ok(())
    }
}
