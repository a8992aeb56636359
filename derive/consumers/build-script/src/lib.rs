//! Adapters from a build script, with no procedural macro.
#![no_std]

include!(concat!(env!("OUT_DIR"), "/spec.rs"));

#[test]
fn generated_code_writes_and_reads() {
    use tokenwire_core::{Adapter, Block, Decoder, Event, Message, Request, Role};

    let content = [Block::text("Hi")];
    let messages = [Message::new(Role::User, &content)];
    let request = Request::new("capped/m").messages(&messages).max_tokens(9);
    let mut buffer = [0; 1024];
    assert_eq!(
        Capped.encode_to_slice(&request, &mut buffer).unwrap(),
        br#"{"cap":9,"lines":["Q: Hi"]}"#
    );
    assert!(Plain.encoded_len(&request).is_err());

    let (mut decoder, mut greeted) = (Decoder::with_scratch(Capped.dialect(), &mut buffer), false);
    decoder.feed(b"data: {\"piece\":\"Hello\"}\n\ndata: END\n\n", |event| {
        greeted |= matches!(event, Event::TextDelta { text: "Hello", .. });
    });
    assert!(greeted && decoder.is_finished());
}
