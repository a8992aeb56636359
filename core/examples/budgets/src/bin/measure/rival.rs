//! What firmware would use instead: a line buffer, and serde-json-core on the least it can declare.

use heapless::Vec;
use serde::Deserialize;
use serde_json_core::str::{EscapedStr, EscapedStringFragment};

use crate::Sink;

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Vec<Choice<'a>, 1>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Delta<'a>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<EscapedStr<'a>>,
    reasoning_content: Option<EscapedStr<'a>>,
    tool_calls: Option<Vec<Call<'a>, 1>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    function: Function<'a>,
}

#[derive(Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    arguments: Option<EscapedStr<'a>>,
}

pub fn decode(body: &[u8], read: usize, sink: Sink<'_>) {
    let mut line = Vec::<u8, 3072>::new();
    for piece in body.chunks(read).flat_map(|read| read.split_inclusive(|&byte| byte == b'\n')) {
        _ = line.extend_from_slice(piece);
        if piece.ends_with(b"\n") {
            if let Some(json) = line.strip_prefix(b"data: ") {
                emit(json, sink);
            }
            line.clear();
        }
    }
}

fn emit(json: &[u8], sink: Sink<'_>) {
    let Ok((chunk, _)) = serde_json_core::from_slice::<Chunk<'_>>(json) else { return };
    for Choice { delta } in &chunk.choices {
        let arguments =
            delta.tool_calls.as_ref().and_then(|calls| calls.first()?.function.arguments);
        for text in [delta.reasoning_content, delta.content, arguments].iter().flatten() {
            for fragment in text.fragments().map_while(Result::ok) {
                match fragment {
                    EscapedStringFragment::NotEscaped(text) => sink(text),
                    EscapedStringFragment::Escaped(char) => sink(char.encode_utf8(&mut [0; 4])),
                }
            }
        }
    }
}
