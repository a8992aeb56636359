//! Stream throughput of each stage, on generated replies, with a cold start for each.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use tokenwire_benches::{Content, Reads, Wire, generate};
use tokenwire_core::{Assembler, Decoder, Dialect, Event, sse};

const DELTAS: usize = 2000;

/// Times `run` on each kind of content, one event a read, and on prose at each size of read.
fn bench(criterion: &mut Criterion, group: &str, wire: Wire, run: impl Fn(&[&[u8]])) {
    let mut group = criterion.benchmark_group(group);
    let contents = Content::ALL.map(|content| (content.name(), content, Reads::Events));
    let sizes = Reads::SIZES.map(|(name, reads)| (name, Content::Ascii, reads));
    for (name, content, reads) in contents.into_iter().chain(sizes) {
        let body = generate(wire, content, DELTAS, 1).body;
        let reads = wire.split(&body, reads);
        group.throughput(Throughput::Bytes(body.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| run(black_box(&reads))));
    }
}

fn run_decoder(dialect: &'static Dialect, reads: &[&[u8]], mut sink: impl FnMut(Event<'_>)) {
    let mut decoder = Decoder::new(dialect);
    reads.iter().for_each(|read| decoder.feed(read, &mut sink));
    decoder.end(sink);
}

fn frame(criterion: &mut Criterion) {
    bench(criterion, "frame", Wire::OpenAiChat, |reads| {
        let mut parser = sse::Parser::new();
        for mut read in reads.iter().copied() {
            while let Some(item) = parser.next(&mut read).expect("no event is too long") {
                black_box(item);
            }
        }
    });
}

fn decode(criterion: &mut Criterion) {
    for wire in Wire::ALL {
        let dialect = wire.dialect();
        bench(criterion, &format!("decode/{}", wire.name()), wire, |reads| {
            run_decoder(dialect, reads, |event| drop(black_box(event)));
        });
    }
}

fn assemble(criterion: &mut Criterion) {
    let dialect = Wire::OpenAiChat.dialect();
    bench(criterion, "assemble", Wire::OpenAiChat, |reads| {
        let mut assembler = Assembler::new("openai-chat", "gpt-5-mini");
        run_decoder(dialect, reads, |event| assembler.push(event, |chunk| drop(black_box(chunk))));
    });
}

criterion_group!(benches, frame, decode, assemble);
criterion_main!(benches);
