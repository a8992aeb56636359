//! `tokenwire bench`: the decoder's speed on a recorded body, or an endpoint's under load.

use std::hint::black_box;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish};
use tokenwire::{
    Assembler, Call, Chunk, Client, DecodeOptions, Decoder, Dialect, Error, Event, Request,
};

use crate::{connection::Connection, exit::Exit, input};

#[derive(Args)]
#[command(override_usage = "tokenwire bench --dialect <DIALECT> [FILE]\n       \
                            tokenwire bench -m <ROUTE/MODEL> [OPTIONS]")]
// A recording needs no model.
#[command(mut_arg("model", |model| model.required(false).required_unless_present("dialect")
    .default_value("").hide_default_value(true).conflicts_with("dialect")))]
pub(crate) struct Bench {
    /// Measure the decoder on FILE, a response body in this dialect
    #[arg(long, conflicts_with_all = [
        "base_url", "key_env", "config", "max_retries", "idle_timeout", "cache", "think_tags",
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
            Some(dialect) => {
                let route = Client::builder().get_route(dialect).map_err(Exit::usage)?;
                decode(route.adapter().dialect(), &self.file, self.read_size.get())
            }
            None => self.load().await,
        }
    }

    async fn load(&self) -> Result<(), Exit> {
        let client = self.connection.client()?;
        let request = Request::new(&self.connection.model).user(&self.prompt);
        let call = Call::new(request.max_tokens(self.max_tokens));
        let bar = progress(self.requests.get() as u64);
        let (mut samples, mut failures, started) = (Vec::new(), Vec::new(), Instant::now());
        let calls =
            stream::iter(0..self.requests.get()).map(|_| Sample::take(&client, call.clone()));
        let mut outcomes = calls.buffer_unordered(self.concurrency.get());
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Ok(sample) => samples.push(sample),
                // A wrong key or model would fail every request in the same way.
                Err(error) if samples.is_empty() && !error.code().is_retryable() => {
                    return Err(error.into());
                }
                Err(error) => failures.push(error),
            }
            bar.inc(1);
        }
        drop(bar);
        self.report(&samples, failures.len(), started.elapsed().as_secs_f64())?;
        failures.pop().map_or(Ok(()), |error| Err(error.into()))
    }

    fn report(&self, samples: &[Sample], failed: usize, seconds: f64) -> io::Result<()> {
        let (mut out, width) = (io::stdout(), self.concurrency.min(self.requests));
        writeln!(
            out,
            "{} ok, {failed} failed, {width} at a time, in {seconds:.2} s",
            samples.len()
        )?;
        if samples.is_empty() {
            return Ok(());
        }
        writeln!(out, "{:<20}{:>10}{:>10}{:>10}", "", "p50", "p90", "p99")?;
        let mut row = |name: &str, figure: fn(&Sample) -> Option<f64>| {
            let mut values = Vec::from_iter(samples.iter().filter_map(figure));
            match [50, 90, 99].map(|rank| percentile(&mut values, rank)) {
                [Some(a), Some(b), Some(c)] => {
                    writeln!(out, "{name:<20}{a:>10.1}{b:>10.1}{c:>10.1}")
                }
                _ => Ok(()),
            }
        };
        row("first token, ms", |sample| Some(sample.first?.as_secs_f64() * 1e3))?;
        row("whole reply, ms", |sample| Some(sample.whole.as_secs_f64() * 1e3))?;
        row("tokens/s a request", |sample| {
            Some(sample.tokens? as f64 / sample.whole.as_secs_f64())
        })?;
        match samples.iter().map(|sample| Some(sample.tokens? as f64)).sum::<Option<f64>>() {
            Some(tokens) => {
                writeln!(out, "{tokens} tokens out, {:.1} tokens/s in all", tokens / seconds)
            }
            None => {
                writeln!(out, "no tokens/s in all: the endpoint did not give every token count")
            }
        }
    }
}

struct Sample {
    first: Option<Duration>,
    whole: Duration,
    tokens: Option<u64>,
}

impl Sample {
    async fn take(client: &Client, call: Call) -> Result<Self, Error> {
        let (started, mut first, mut tokens) = (Instant::now(), None, None);
        let mut stream = client.stream(call);
        while let Some(chunk) = stream.next().await {
            match chunk? {
                Chunk::Usage { usage } => tokens = Some(usage.output_tokens),
                Chunk::BlockStart { .. } | Chunk::BlockEnd { .. } | Chunk::Finish { .. } => {}
                _ => drop(first.get_or_insert_with(|| started.elapsed())),
            }
        }
        Ok(Self { first, whole: started.elapsed(), tokens })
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

fn decode(dialect: &'static Dialect, file: &Path, read_size: usize) -> Result<(), Exit> {
    let mut body = Vec::new();
    let limit = 4 * DecodeOptions::default().max_reply_bytes;
    input::each_arrival(file, None, |reads| {
        reads.for_each(|bytes| body.extend_from_slice(bytes));
        match body.len() > limit {
            true => Err(Exit::Usage(format!("the body is over the limit of {limit} bytes"))),
            false => Ok(true),
        }
    })?;
    let reads = || body.chunks(read_size);

    // The time that a decoder takes to give up is not its speed.
    let (mut events, mut failure) = (0_u64, None);
    pass(dialect, reads(), |event| match event {
        Event::Finish(reason) => failure = reason.failure().cloned().map(Error::from),
        _ => events += 1,
    });
    failure.map_or(Ok(()), Err)?;

    let bar = progress(2 * ROUNDS);
    let borrowed = median_seconds(&bar, || pass(dialect, reads(), |event| drop(black_box(event))));
    let owned = median_seconds(&bar, || {
        let mut assembler = Assembler::new("bench", "");
        pass(dialect, reads(), |event| assembler.push(event, |chunk| drop(black_box(chunk))));
    });
    drop(bar);
    let mut out = io::stdout();
    writeln!(out, "{} bytes, {events} events, in reads of up to {read_size} bytes", body.len())?;
    for (name, seconds) in [("to events", borrowed), ("to chunks", owned)] {
        let (rate, each) = (body.len() as f64 / seconds / 1e6, seconds * 1e9 / events as f64);
        writeln!(out, "{name:<10}{rate:>9.1} MB/s{each:>9.0} ns an event")?;
    }
    Ok(())
}

/// Decodes a body from a cold start.
fn pass<'b>(
    dialect: &'static Dialect,
    reads: impl Iterator<Item = &'b [u8]>,
    mut sink: impl FnMut(Event<'_>),
) {
    let mut decoder = Decoder::new(dialect);
    reads.for_each(|bytes| decoder.feed(black_box(bytes), &mut sink));
    decoder.end(sink);
}

const ROUNDS: u64 = 15;
const ROUND: Duration = Duration::from_millis(20);

fn median_seconds(bar: &ProgressBar, mut work: impl FnMut()) -> f64 {
    let rounds = (0..ROUNDS).map(|_| {
        bar.inc(1);
        let (started, mut passes) = (Instant::now(), 0.0);
        while passes == 0.0 || started.elapsed() < ROUND {
            work();
            passes += 1.0;
        }
        started.elapsed().as_secs_f64() / passes
    });
    percentile(&mut Vec::from_iter(rounds), 50).unwrap_or_default()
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
