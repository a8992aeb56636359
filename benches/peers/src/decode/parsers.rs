//! The rival decoders: the fastest framer for the dialect, then one of three JSON parsers.

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use serde::Deserialize;
use tokenwire_benches::Framing;

use super::events::Mapping;
use crate::frame;
use crate::race::Sink;

pub trait Parser: Default {
    /// Parses what the SSE parser has already copied and checked as UTF-8.
    fn string<'a, T: Deserialize<'a>>(&'a mut self, json: &'a mut String) -> Option<T>;
    fn bytes<'a, T: Deserialize<'a>>(&'a mut self, json: &'a [u8]) -> Option<T>;
}

#[derive(Default)]
pub struct SerdeJson;

impl Parser for SerdeJson {
    fn string<'a, T: Deserialize<'a>>(&'a mut self, json: &'a mut String) -> Option<T> {
        serde_json::from_str(json).ok()
    }

    fn bytes<'a, T: Deserialize<'a>>(&'a mut self, json: &'a [u8]) -> Option<T> {
        serde_json::from_slice(json).ok()
    }
}

#[derive(Default)]
pub struct SonicRs;

impl Parser for SonicRs {
    fn string<'a, T: Deserialize<'a>>(&'a mut self, json: &'a mut String) -> Option<T> {
        sonic_rs::from_str(json).ok()
    }

    fn bytes<'a, T: Deserialize<'a>>(&'a mut self, json: &'a [u8]) -> Option<T> {
        sonic_rs::from_slice(json).ok()
    }
}

/// It parses in place, and keeps its buffers from one event to the next.
#[derive(Default)]
pub struct SimdJson {
    json: Vec<u8>,
    buffers: simd_json::Buffers,
}

impl Parser for SimdJson {
    fn string<'a, T: Deserialize<'a>>(&'a mut self, json: &'a mut String) -> Option<T> {
        self.json = std::mem::take(json).into_bytes();
        simd_json::serde::from_slice_with_buffers(&mut self.json, &mut self.buffers).ok()
    }

    fn bytes<'a, T: Deserialize<'a>>(&'a mut self, json: &'a [u8]) -> Option<T> {
        json.clone_into(&mut self.json);
        simd_json::serde::from_slice_with_buffers(&mut self.json, &mut self.buffers).ok()
    }
}

pub fn decode<M: Mapping, P: Parser>(reads: &[&'static [u8]], sink: &mut Sink) {
    let (mut mapping, mut parser) = (M::default(), P::default());
    let mut emit = |event: Option<M::Event<'_>>| event.map(|event| mapping.emit(event, sink));
    match M::WIRE.framing() {
        Framing::Sse => frame::sse_core(reads, |mut event| {
            if event.data != "[DONE]" {
                emit(parser.string(&mut event.data));
            }
        }),
        Framing::Lines => lines(reads, |line| _ = emit(parser.bytes(line))),
        Framing::Aws => aws_payloads(reads, |payload| _ = emit(parser.bytes(payload))),
    }
}

/// Copies a line only if it straddles reads.
fn lines(reads: &[&[u8]], mut each: impl FnMut(&[u8])) {
    let mut partial = Vec::new();
    for mut read in reads.iter().copied() {
        while let Some(end) = memchr::memchr(b'\n', read) {
            if partial.is_empty() {
                each(&read[..end]);
            } else {
                partial.extend_from_slice(&read[..end]);
                each(&partial);
                partial.clear();
            }
            read = &read[end + 1..];
        }
        partial.extend_from_slice(read);
    }
    if !partial.is_empty() {
        each(&partial);
    }
}

/// Copies only what straddles reads; whole messages are cut from the read as `Bytes`.
fn aws_payloads(reads: &[&'static [u8]], mut each: impl FnMut(&[u8])) {
    fn drain(
        decoder: &mut MessageFrameDecoder,
        mut input: impl bytes::Buf,
        each: &mut impl FnMut(&[u8]),
    ) {
        while let Ok(DecodedFrame::Complete(message)) = decoder.decode_frame(&mut input) {
            each(message.payload());
        }
    }
    let (mut decoder, mut partial) = (MessageFrameDecoder::new(), bytes::BytesMut::new());
    for read in reads {
        if partial.is_empty() {
            let mut read = bytes::Bytes::from_static(read);
            drain(&mut decoder, &mut read, &mut each);
            partial.extend_from_slice(&read);
        } else {
            partial.extend_from_slice(read);
            drain(&mut decoder, &mut partial, &mut each);
        }
    }
}
