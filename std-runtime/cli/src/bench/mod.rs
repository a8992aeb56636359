//! `tokenwire bench`: the decoder's speed on a recorded body, or an endpoint's under load.

mod decoder;
mod endpoint;

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};

use crate::{connection::Connection, exit::Exit, wire};

#[derive(Args)]
#[command(override_usage = "tokenwire bench --dialect <DIALECT> [FILE]\n       \
                            tokenwire bench -m <ROUTE/MODEL> [OPTIONS]")]
// A recording needs no model.
#[command(mut_arg("model", |model| model.required(false).required_unless_present_any(["dialect", "file"])
    .default_value("").hide_default_value(true).conflicts_with("dialect")))]
pub(crate) struct Bench {
    /// Measure the decoder on FILE, a response body in this dialect
    #[arg(long, conflicts_with_all = [
        "base_url", "key_env", "config", "max_retries", "idle_timeout", "think_tags",
    ])]
    dialect: Option<String>,
    /// The response body
    #[arg(default_value = "-", requires = "dialect", conflicts_with = "model")]
    file: PathBuf,
    /// Feed the decoder this many bytes at a time
    #[arg(long, value_name = "N", default_value = "65536", conflicts_with = "model")]
    read_size: NonZeroUsize,
    /// How many requests to send in all
    #[arg(short = 'n', long, value_name = "N", default_value = "10", conflicts_with = "dialect")]
    requests: NonZeroUsize,
    /// How many of them are under way at a time
    #[arg(short, long, value_name = "N", default_value = "1", conflicts_with = "dialect")]
    concurrency: NonZeroUsize,
    /// What each request asks
    #[arg(long, default_value = "Describe the water cycle.", conflicts_with = "dialect")]
    prompt: String,
    /// The most tokens in each reply
    #[arg(long, value_name = "N", default_value_t = 128, conflicts_with = "dialect")]
    max_tokens: u32,
    #[command(flatten)]
    connection: Connection,
}

impl Bench {
    pub(crate) async fn run(self) -> Result<(), Exit> {
        match &self.dialect {
            Some(name) => decoder::measure(wire::dialect(name)?, &self.file, self.read_size.get()),
            None => self.load().await,
        }
    }
}

/// The smallest value that at least `rank` percent of the values do not exceed.
fn percentile(values: &mut [f64], rank: usize) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get((values.len() * rank).div_ceil(100).checked_sub(1)?).copied()
}

/// Drawn on stderr, if that is a terminal.
fn progress(length: u64) -> ProgressBar {
    let bar = ProgressBar::new(length).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}

#[cfg(test)]
mod tests {
    use super::percentile;

    #[test]
    fn a_percentile_is_the_nearest_rank() {
        let mut values = [7.0, 1.0, 9.0, 3.0, 5.0, 2.0, 10.0, 4.0, 8.0, 6.0];
        assert_eq!(
            [50, 90, 99].map(|rank| percentile(&mut values, rank)),
            [5.0, 9.0, 10.0].map(Some)
        );
        assert_eq!((percentile(&mut [4.0], 50), percentile(&mut [], 50)), (Some(4.0), None));
    }
}
