//! `tokenwire encode`: a request to the body that a route would send.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use crate::{connection::Config, exit::Exit, input};

#[derive(Args)]
pub(crate) struct Encode {
    /// The model, such as anthropic/claude-sonnet-4-5
    #[arg(short, long, value_name = "ROUTE/MODEL")]
    model: String,
    #[command(flatten)]
    config: Config,
    /// The request, as JSON
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Encode {
    pub(crate) fn run(self) -> Result<(), Exit> {
        let request = input::request(&self.file)?.target(self.model);
        let builder = self.config.builder()?;
        let route = builder.get_route(&request.route)?;
        let mut body = builder.build()?.provider(route).encode(&request)?;
        body.push(b'\n');
        Ok(io::stdout().write_all(&body)?)
    }
}
