//! Times an endpoint under load.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use tokenwire::{Call, Chunk, Client, Error, Request};

use super::{Bench, percentile, progress};
use crate::exit::Exit;

impl Bench {
    pub(super) async fn load(&self) -> Result<(), Exit> {
        let client = self.connection.builder()?.build()?;
        let request = Request::new(&self.connection.model).user(&self.prompt);
        let call = Call::new(request.max_tokens(self.max_tokens)).cached(false);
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
