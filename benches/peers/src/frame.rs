//! The `frame` rows: bytes to SSE events.

use std::num::NonZeroUsize;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use futures_util::stream;
use tokenwire_benches::{Content, Framing, Reads, Wire};
use tokenwire_core::sse;

use crate::corpus::{Corpus, Stream};
use crate::race::{self, Reader, Sink};
use crate::report::Report;

const RIVALS: [(&str, Reader<'_>); 4] = [
    ("sse-core", &|reads, sink| sse_core(reads, |event| put(sink, &event.event, &event.data))),
    ("sse-stream", &sse_stream),
    ("sseer", &sseer),
    ("eventsource-stream", &eventsource_stream),
];

pub fn rows(corpus: &Corpus, report: &mut Report) {
    let mut row = |name: &str, target, streams: &[Stream], reads| {
        let prepare = || race::over_streams(streams, reads, &tokenwire, &RIVALS);
        report.row(&format!("frame/{name}"), target, prepare);
    };
    let recorded = corpus.select(|stream| stream.wire.framing() == Framing::Sse);
    row("all", Some(2.5), &recorded, Reads::Events);

    // Short, since one rival's time grows with the square of an event's length in small reads.
    let generated = |content| {
        let wires = Wire::ALL.into_iter().filter(|wire| wire.framing() == Framing::Sse);
        wires.map(|wire| Stream::generated(wire, content, 300)).collect::<Vec<_>>()
    };
    for (name, reads) in Reads::SIZES {
        row(name, None, &generated(Content::Ascii), reads);
    }
    row("cjk", None, &generated(Content::Cjk), Reads::Events);
}

fn put(sink: &mut Sink, event: &str, data: &str) {
    sink.put(0, event);
    sink.put(1, data);
}

fn tokenwire(reads: &[&'static [u8]], sink: &mut Sink) {
    let mut parser = sse::Parser::new();
    for mut read in reads.iter().copied() {
        while let Ok(Some(item)) = parser.next(&mut read) {
            if let sse::Item::Event(event) = item {
                put(sink, event.event, event.data);
            }
        }
    }
}

pub fn sse_core(reads: &[&'static [u8]], mut each: impl FnMut(sse_core::MessageEvent)) {
    let mut decoder = sse_core::SseDecoder::with_limit(NonZeroUsize::new(32 << 20).unwrap());
    for mut read in reads.iter().copied() {
        while let Some(event) = decoder.next(&mut read) {
            if let Ok(sse_core::SseEvent::Message(event)) = event {
                each(event);
            }
        }
    }
}

fn sse_stream(reads: &[&'static [u8]], sink: &mut Sink) {
    drain(sse_stream::SseByteStream::new(source(reads)), |event| {
        if let Some(data) = &event.data {
            put(sink, event.event.as_deref().unwrap_or("message"), data);
        }
    });
}

fn sseer(reads: &[&'static [u8]], sink: &mut Sink) {
    drain(sseer::EventStream::new(source(reads)), |event| put(sink, &event.event, &event.data));
}

fn eventsource_stream(reads: &[&'static [u8]], sink: &mut Sink) {
    let events = eventsource_stream::EventStream::new(source(reads));
    drain(events, |event| put(sink, &event.event, &event.data));
}

fn source(reads: &[&'static [u8]]) -> impl stream::Stream<Item = Result<&'static [u8], !>> {
    stream::iter(reads.iter().copied().map(Ok))
}

/// Polls with no executor, since the source is always ready.
fn drain<T, E>(events: impl stream::Stream<Item = Result<T, E>>, mut each: impl FnMut(T)) {
    let (mut events, mut context) = (pin!(events), Context::from_waker(Waker::noop()));
    while let Poll::Ready(Some(event)) = stream::Stream::poll_next(events.as_mut(), &mut context) {
        if let Ok(event) = event {
            each(event);
        }
    }
}
