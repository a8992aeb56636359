use fastrand::Rng;
use tokenwire_core::sse::{Error, Event, Item, Parser};

use crate::samples::{rounds, split};

fn parse<'r>(
    mut parser: Parser<'_>,
    reads: impl IntoIterator<Item = &'r [u8]>,
) -> Result<Vec<String>, Error> {
    let mut items = Vec::new();
    for mut read in reads {
        while let Some(item) = parser.next(&mut read)? {
            items.push(format!("{item:?}"));
        }
    }
    Ok(items)
}

/// The standard's algorithm, on a whole stream.
fn by_the_standard(stream: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(stream).replace("\r\n", "\n").replace('\r', "\n");
    let lines = text.trim_prefix('\u{FEFF}').split_inclusive('\n');
    let (mut items, mut name, mut data, mut id) = (Vec::new(), "", String::new(), "");
    let mut push = |item: Item<'_>| items.push(format!("{item:?}"));
    for line in lines.filter_map(|line| line.strip_suffix('\n')) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.trim_prefix(' ');
        match field {
            _ if line.is_empty() => {
                if let Some(data) = data.strip_suffix('\n') {
                    push(Item::Event(Event {
                        event: if name.is_empty() { "message" } else { name },
                        data,
                        id,
                    }));
                }
                (name, data) = ("", String::new());
            }
            "" => push(Item::Comment(value)),
            "data" => data.extend([value, "\n"]),
            "event" => name = value,
            "id" => id = if value.contains('\0') { id } else { value },
            "retry" => value.parse().into_iter().for_each(|time| push(Item::Retry(time))),
            name => push(Item::Field { name, value }),
        }
    }
    items
}

#[test]
fn any_stream_in_any_reads_parses_as_the_standard_says() {
    const PIECES: [&[u8]; 22] = [
        b"data: ",
        b"data: a\n\n",
        b"event: e\n",
        b"data",
        b"event",
        b"id",
        b"retry",
        b"error",
        b"da",
        b":",
        b" ",
        b"\n",
        b"\n",
        b"\r",
        b"\r\n",
        b"12",
        b"\0",
        b"\t",
        b"\xEF\xBB\xBF",
        b"\xEF\xBB",
        b"\xE4\xB8\xAD",
        b"a line that is long enough to take more than one wide step of the search",
    ];
    let rng = &mut Rng::with_seed(4);
    for _ in rounds(5000) {
        let stream =
            Vec::from_iter((0..rng.usize(..24)).map(|_| PIECES[rng.usize(..PIECES.len())]))
                .concat();
        let expected = Ok(by_the_standard(&stream));
        assert_eq!(
            parse(Parser::new(), [&*stream]),
            expected,
            "{:?}",
            stream.escape_ascii().to_string()
        );
        assert_eq!(
            parse(Parser::new(), split(&stream, rng)),
            expected,
            "{:?}",
            stream.escape_ascii().to_string()
        );
        let fixed = parse(Parser::with_scratch(&mut [0; 4096]), split(&stream, rng));
        assert!(fixed == expected || (fixed.is_err() && stream.len() > 128));
    }
}

#[test]
fn an_event_within_one_read_is_borrowed_from_it() {
    let stream = "event: e\r\ndata: 中\r\n\r\n".as_bytes();
    let mut parser = Parser::new();
    let Ok(Some(Item::Event(event))) = parser.next(&mut { stream }) else { panic!("no event") };
    assert!(stream.as_ptr_range().contains(&event.data.as_ptr()));
}

#[test]
fn the_leftover_is_the_event_that_no_blank_line_ended() {
    for (mut stream, expected) in
        [(&b"data: a\ndata: b"[..], Some("a\nb")), (b"data: a\n", Some("a")), (b"id: 1\nda", None)]
    {
        let mut parser = Parser::new();
        assert_eq!(parser.next(&mut stream), Ok(None));
        assert_eq!(parser.leftover().map(|event| event.data), expected);
        assert_eq!(parser.leftover(), None);
    }
}

#[test]
fn an_event_past_the_limit_is_refused_in_any_reads() {
    for size in [1, 100] {
        let parse = |stream: &[u8]| {
            parse(Parser::new().max_event_bytes(4), stream.chunks(size)).map(|items| items.len())
        };
        assert_eq!(parse(b"data: abc\n\ndata: def\n\n"), Ok(2));
        assert_eq!(parse(b"data: abcd\n\n"), Err(Error::TooLarge));
        assert_eq!(parse(b": endless"), Err(Error::TooLarge));
    }
}

#[test]
fn a_long_id_fits_a_large_scratch() {
    let stream = format!("id: {}\ndata: a\n\n", "7".repeat(500));
    let parsed = parse(Parser::with_scratch(&mut [0; 4096]), [stream.as_bytes()]);
    assert_eq!(parsed, Ok(by_the_standard(stream.as_bytes())));
}

#[test]
fn the_limit_holds_for_a_type_however_the_stream_is_read() {
    let stream = format!("event: {}\ndata: a\n\n", "e".repeat(50));
    for size in [1, stream.len()] {
        assert!(parse(Parser::new().max_event_bytes(40), stream.as_bytes().chunks(size)).is_err());
    }
}
