//! How the assembler gathers replay data, whatever events a spec gives it.

#[path = "common/pace.rs"]
mod pace;

use tokenwire_core::ReplayValue::{Json, JsonPiece, StringPiece};
use tokenwire_core::{Assembler, BlockType, Event, ReplayValue, Reply};

/// The replay data of a block whose field `f` is given these values.
fn gathered<'v>(values: impl IntoIterator<Item = ReplayValue<'v>>) -> String {
    let (mut assembler, mut reply) = (Assembler::new("route", "model"), Reply::default());
    let mut push = |event| assembler.push(event, |chunk| reply.push(&chunk));
    push(Event::BlockStart { index: 0, block_type: BlockType::Opaque });
    values.into_iter().for_each(|value| push(Event::Replay { index: 0, field: "f", value }));
    push(Event::BlockEnd { index: 0 });
    reply.blocks[0].replay().unwrap().data.to_string()
}

#[test]
fn values_of_one_kind_join_and_another_kind_replaces() {
    let cases: [(&[_], _); 8] = [
        (&[StringPiece("a"), StringPiece("b")], r#""ab""#),
        (&[Json("[1 ]"), Json("[ 2]")], "[1,2]"),
        (&[Json("[ ]"), Json("[2]")], "[2]"),
        (&[Json("{}"), JsonPiece("[1"), JsonPiece("]")], "[1]"),
        (&[Json("{}"), JsonPiece("[1")], "{}"),
        (&[StringPiece("a"), Json("[1]")], "[1]"),
        (&[StringPiece("a"), JsonPiece("[1]")], "[1]"),
        (&[JsonPiece(r#"","model":""#), StringPiece("a")], r#""a""#),
    ];
    for (values, expected) in cases {
        assert_eq!(gathered(values.iter().copied()), format!(r#"{{"f":{expected}}}"#));
    }
}

#[test]
fn arrays_join_in_linear_time_however_they_are_padded() {
    let padded = format!("[{0}1{0}]", " ".repeat(100_000));
    let values = [Json(&padded)].into_iter().chain([Json("[1]")].repeat(100_000));
    assert_eq!(pace::promptly(|| gathered(values)).matches('1').count(), 100_001);
}
