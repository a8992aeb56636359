//! The last id, which the SSE parser lends to every later event.

#[path = "common/pace.rs"]
mod pace;

use tokenwire_core::sse::{Item, Parser};

#[test]
fn a_long_id_costs_later_events_nothing() {
    let id = "é".repeat(1 << 20);
    let stream = format!("id: {id}\n{}", "data: a\n\ndata: b\ndata: c\n\n".repeat(100_000));
    let (mut parser, mut input, mut events) = (Parser::new(), stream.as_bytes(), 0);
    pace::promptly(|| {
        while let Some(Item::Event(event)) = parser.next(&mut input).unwrap() {
            assert_eq!(event.id.len(), id.len());
            events += 1;
        }
    });
    assert_eq!(events, 200_000);
}
