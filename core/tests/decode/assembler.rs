//! How the assembler gathers replay data and arguments, whatever events a spec gives it.

use tokenwire_core::ReplayValue::{Json, JsonPiece, StringPiece};
use tokenwire_core::{Assembler, Block, BlockType, Event, ReplayValue, Reply};

fn block<'e>(block_type: BlockType, events: impl Iterator<Item = Event<'e>>) -> Block<'static> {
    let (mut assembler, mut reply) = (Assembler::new("route", "model"), Reply::default());
    let (start, end) = (Event::BlockStart { index: 0, block_type }, Event::BlockEnd { index: 0 });
    for event in [start].into_iter().chain(events).chain([end]) {
        assembler.push(event, |chunk| reply.push(&chunk));
    }
    reply.blocks.remove(0)
}

/// The replay data of a block whose field `f` is given these values.
fn gathered<'v>(values: impl IntoIterator<Item = ReplayValue<'v>>) -> String {
    let events = values.into_iter().map(|value| Event::Replay { index: 0, field: "f", value });
    block(BlockType::Opaque, events).replay().unwrap().data.to_string()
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
fn cut_arguments_that_end_like_a_snapshot_stay_incomplete() {
    let call = |deltas: &[&str]| {
        let deltas = deltas.iter().map(|arguments| Event::ToolCallDelta { index: 0, arguments });
        let name = Event::ToolCallName { index: 0, name: "f" };
        let block = block(BlockType::ToolCall, [name].into_iter().chain(deltas));
        let Block::ToolCall(call) = block else { panic!("{block:?}") };
        (!call.incomplete).then(|| call.arguments.to_string())
    };
    assert_eq!(call(&[r#"{"not":{"not":1}"#]), None);
    assert_eq!(call(&[r#"{"not":"#, r#"{""#, r#"not":1}"#]), None);
    assert_eq!(call(&[r#"{"not":"#, r#"{"not":1}"#]).unwrap(), r#"{"not":1}"#);
    assert_eq!(call(&[r#"{"not":1}"#, r#"{"not""#, ":1}"]).unwrap(), r#"{"not":1}"#);
}
