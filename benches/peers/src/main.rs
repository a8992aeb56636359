//! Times tokenwire against other crates. `docs/performance.md` has the method and the results.

mod chart;
#[cfg(feature = "clients")]
mod clients;
mod corpus;
mod decode;
mod frame;
mod race;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::corpus::Corpus;
use self::report::Report;

const USAGE: &str = "\
Usage: tokenwire-peers [OPTIONS]

  --corpus DIR       Recordings, as DIR/streams/DIALECT/CASE.{sse,ndjson,bin}
                     [default: the project's own recordings, and generated streams]
  --json             Print a line of JSON a row, instead of a Markdown table
  --rows SUBSTRING   Run only the rows whose names contain this; may be repeated
  --seconds SECONDS  Time to spend on a row [default: 1]
  --chart FILE       Also draw the rows that have a target, as SVG";

struct Options {
    corpus: Option<PathBuf>,
    json: bool,
    rows: Vec<String>,
    budget: Duration,
    chart: Option<PathBuf>,
}

impl Options {
    fn parse(mut args: pico_args::Arguments) -> Result<Self> {
        let seconds = args.opt_value_from_str("--seconds")?.unwrap_or(1.0);
        let options = Self {
            corpus: args.opt_value_from_str("--corpus")?,
            json: args.contains("--json"),
            rows: args.values_from_str("--rows")?,
            budget: Duration::try_from_secs_f64(seconds)?,
            chart: args.opt_value_from_str("--chart")?,
        };
        let rest = args.finish();
        ensure!(rest.is_empty(), "unexpected arguments: {rest:?}");
        Ok(options)
    }
}

fn run(options: Options) -> Result<()> {
    let corpus = match &options.corpus {
        Some(dir) => Corpus::read(dir)?,
        None => Corpus::own()?,
    };
    let mut report = Report::new(options.rows, options.budget, options.json);
    frame::rows(&corpus, &mut report);
    decode::rows(&corpus, &mut report);
    #[cfg(feature = "clients")]
    clients::rows(&mut report);

    let rows = report.finish()?;
    if let Some(path) = &options.chart {
        std::fs::write(path, chart::draw(&rows)).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut args = pico_args::Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    #[cfg(feature = "clients")]
    if args.contains(clients::SERVE) {
        return clients::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let (status, error) = match Options::parse(args).map(run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (1, format!("{error:#}")),
        Err(error) => (2, format!("{error}\n\n{USAGE}")),
    };
    eprintln!("error: {error}");
    ExitCode::from(status)
}
