//! Times the decoder on a recorded body.

use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{hint::black_box, path::Path};

use indicatif::ProgressBar;
use tokenwire::{Assembler, DecodeOptions, Decoder, Dialect, Error, Event};

use super::{percentile, progress};
use crate::{exit::Exit, input};

pub(super) fn measure(
    dialect: &'static Dialect,
    file: &Path,
    read_size: usize,
) -> Result<(), Exit> {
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
