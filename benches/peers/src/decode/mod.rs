//! The `decode` rows: bytes to deltas of text, reasoning and tool arguments.

mod events;
mod parsers;
mod values;

use std::cell::LazyCell;

use tokenwire_benches::{Content, Reads, Wire};
use tokenwire_core::{Decoder, Dialect, Event};

use self::events::Mapping;
use self::parsers::{SerdeJson, SimdJson, SonicRs, decode};
use crate::corpus::{Corpus, Stream};
use crate::race::{self, Reader, Sink};
use crate::report::Report;

const TEXT: usize = 0;
const REASONING: usize = 1;
const ARGUMENTS: usize = 2;

pub fn rows(corpus: &Corpus, report: &mut Report) {
    dialect_rows::<events::OpenAiChat>(corpus, report);
    dialect_rows::<events::OpenAiResponses>(corpus, report);
    dialect_rows::<events::Anthropic>(corpus, report);
    dialect_rows::<events::Gemini>(corpus, report);
    dialect_rows::<events::Ollama>(corpus, report);
    dialect_rows::<events::Bedrock>(corpus, report);
    dialect_rows::<events::Cohere>(corpus, report);
}

fn dialect_rows<M: Mapping>(corpus: &Corpus, report: &mut Report) {
    let wire = M::WIRE;
    let dialect = LazyCell::new(|| wire.dialect());
    let ours: Reader<'_> = &|reads, sink| tokenwire(*dialect, M::WHOLE_CALLS, reads, sink);
    let rivals: [(_, Reader<'_>); 3] = [
        ("serde_json", &decode::<M, SerdeJson>),
        ("sonic-rs", &decode::<M, SonicRs>),
        ("simd-json", &decode::<M, SimdJson>),
    ];
    let mut row = |name: &str, target, streams: &[Stream], reads| {
        let prepare = || race::over_streams(streams, reads, ours, &rivals);
        report.row(&format!("decode/{}/{name}", wire.name()), target, prepare);
    };

    let (long_target, all_target) = match wire {
        Wire::OpenAiChat => (10.0, 6.0),
        Wire::Gemini => (5.0, 2.0),
        _ => (5.0, 3.0),
    };
    let all = corpus.select(|stream| stream.wire == wire);
    let long = corpus.select(|stream| stream.wire == wire && stream.events >= 500);
    let short = corpus.select(|stream| stream.wire == wire && stream.events <= 100);
    row("long", Some(long_target), &long, Reads::Events);
    row("all", Some(all_target), &all, Reads::Events);
    row("short", Some(2.0), &short, Reads::Events);
    for (name, reads) in Reads::SIZES {
        row(name, None, &all, reads);
    }
    for content in [Content::Cjk, Content::Escapes, Content::Arguments] {
        row(content.name(), None, &Stream::of_each_length(wire, content), Reads::Events);
    }
}

fn tokenwire(dialect: &'static Dialect, whole_calls: bool, reads: &[&[u8]], sink: &mut Sink) {
    let mut each = |event: Event<'_>| match event {
        Event::TextDelta { text, .. } => sink.put(TEXT, text),
        Event::ReasoningDelta { text, .. } => sink.put(REASONING, text),
        Event::ToolCallDelta { arguments, .. } if !whole_calls => put_arguments(sink, arguments),
        Event::ToolCallName { name, .. } if whole_calls => sink.put(ARGUMENTS, name),
        _ => {}
    };
    let mut decoder = Decoder::new(dialect);
    reads.iter().for_each(|read| decoder.feed(read, &mut each));
    decoder.end(each);
}

/// Leaves out the spellings of "no arguments", which only tokenwire makes uniform.
fn put_arguments(sink: &mut Sink, arguments: &str) {
    if !matches!(arguments, "{}" | "null") {
        sink.put(ARGUMENTS, arguments);
    }
}
