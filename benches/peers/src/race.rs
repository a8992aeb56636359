//! Runs contenders in turn on the same inputs, and keeps the median time of each on each input.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokenwire_benches::Reads;

use crate::corpus::Stream;

const FEWEST_ROUNDS: usize = 5;

/// Does the work for the input with this index, and says how long it took.
pub type Lap<'a> = Box<dyn FnMut(usize) -> Duration + 'a>;

pub struct Race<'a> {
    /// How many events, or requests, each input has.
    pub units: Vec<usize>,
    pub ours: Lap<'a>,
    pub rivals: Vec<(&'static str, Lap<'a>)>,
    /// The least that any implementation would have to do.
    pub floor: Lap<'a>,
}

/// Times in nanoseconds a unit, over all inputs.
pub struct Outcome {
    pub inputs: usize,
    pub ours: f64,
    /// The fastest rival.
    pub peer: (&'static str, f64),
    pub floor: f64,
    /// The geometric mean over inputs of the ratio to the rival that is fastest on that input.
    pub mean_ratio: f64,
}

impl Outcome {
    pub fn ratio(&self) -> f64 {
        self.peer.1 / self.ours
    }
}

impl Race<'_> {
    pub fn run(self, budget: Duration) -> Outcome {
        let (names, rivals): (Vec<_>, Vec<_>) = self.rivals.into_iter().unzip();
        let mut laps: Vec<_> = [self.ours, self.floor].into_iter().chain(rivals).collect();
        let inputs = self.units.len();
        let mut samples = vec![vec![Vec::new(); inputs]; laps.len()];

        let (mut order, mut rng) = (Vec::from_iter(0..laps.len()), fastrand::Rng::with_seed(1));
        let (start, mut round) = (Instant::now(), 0);
        while round < FEWEST_ROUNDS || start.elapsed() < budget {
            #[expect(clippy::needless_range_loop, reason = "it indexes the inner lists")]
            for input in 0..inputs {
                // Whoever goes first pulls the input into the cache, and each leaves the heap and
                // the caches in some state for the next, so the order is drawn anew.
                rng.shuffle(&mut order);
                for &who in &order {
                    samples[who][input].push(laps[who](input));
                }
            }
            round += 1;
        }

        let medians: Vec<Vec<f64>> =
            samples.into_iter().map(|times| times.into_iter().map(median).collect()).collect();
        let [ours, floor, rivals @ ..] = &medians[..] else { unreachable!("both have laps") };
        let units = self.units.iter().sum::<usize>() as f64;
        let per_unit = |times: &Vec<f64>| times.iter().sum::<f64>() / units;
        let peers = names.into_iter().zip(rivals.iter().map(per_unit));
        let best_on =
            |input: usize| rivals.iter().map(|times| times[input]).fold(f64::MAX, f64::min);
        let log_ratios = (0..inputs).map(|input| (best_on(input) / ours[input]).ln());
        Outcome {
            inputs,
            ours: per_unit(ours),
            peer: peers.min_by(|a, b| a.1.total_cmp(&b.1)).expect("every row has a rival"),
            floor: per_unit(floor),
            mean_ratio: (log_ratios.sum::<f64>() / inputs as f64).exp(),
        }
    }
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_nanos() as f64
}

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// Takes a contender's output on one of a few channels. While it is timed, it only looks at it.
#[derive(Default)]
pub struct Sink(Option<[String; 3]>);

impl Sink {
    pub fn keeping() -> Self {
        Self(Some(Default::default()))
    }

    pub fn kept(self) -> [String; 3] {
        self.0.unwrap_or_default()
    }

    #[inline]
    pub fn put(&mut self, channel: usize, text: &str) {
        if let Some(kept) = &mut self.0 {
            kept[channel].push_str(text);
        }
        black_box(text);
    }
}

/// Reads one body from a cold start.
pub type Reader<'a> = &'a dyn Fn(&[&'static [u8]], &mut Sink);

/// A race over those of `streams` on which everyone gives the same output.
///
/// The rivals are minimal, so an odd recording may be beyond them. It is then named and left out
/// for everyone, but more than a tenth of a row left out is an error.
pub fn over_streams<'a>(
    streams: &[Stream],
    reads: Reads,
    ours: Reader<'a>,
    rivals: &[(&'static str, Reader<'a>)],
) -> Result<Race<'a>> {
    let output = |reader: Reader<'_>, input: &[&'static [u8]]| {
        let mut sink = Sink::keeping();
        reader(input, &mut sink);
        sink.kept()
    };
    let (mut units, mut inputs) = (Vec::new(), Vec::new());
    for stream in streams {
        let input = stream.wire.split(stream.body, reads);
        let expected = output(ours, &input);
        if let Some((rival, _)) =
            rivals.iter().find(|(_, rival)| output(*rival, &input) != expected)
        {
            eprintln!("left out: tokenwire and {rival} differ on {}", stream.name);
        } else {
            units.push(stream.events);
            inputs.push(input);
        }
    }
    let left_out = streams.len() - inputs.len();
    ensure!(left_out <= streams.len() / 10, "outputs differ on {left_out} of {}", streams.len());

    let inputs = std::rc::Rc::new(inputs);
    let lap = |reader: Reader<'a>| -> Lap<'a> {
        let inputs = inputs.clone();
        Box::new(move |input| time(|| reader(black_box(&inputs[input]), &mut Sink::default())))
    };
    let rivals = rivals.iter().map(|&(name, reader)| (name, lap(reader))).collect();
    Ok(Race { units, ours: lap(ours), rivals, floor: lap(&scan) })
}

/// Finds each line end and checks the UTF-8.
fn scan(reads: &[&'static [u8]], _: &mut Sink) {
    for read in reads {
        memchr::memchr_iter(b'\n', read).for_each(|at| _ = black_box(at));
        black_box(read.is_ascii() || simdutf8::basic::from_utf8(read).is_ok());
    }
}
