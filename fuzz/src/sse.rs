//! The SSE parser against the standard's algorithm.
#![allow(unused_imports)]

include!("../../core/tests/decode/sse.rs");

pub fn check(stream: &[u8]) {
    let rng: &mut Rng = &mut crate::rng_of(stream);
    let expected = Ok(by_the_standard(stream));
    assert_eq!(parse(Parser::new(), [stream]), expected, "in one read");
    assert_eq!(parse(Parser::new(), split(stream, rng)), expected, "split");

    let room = 1 << rng.u32(..16);
    let fixed = parse(Parser::with_scratch(&mut vec![0; room]), split(stream, rng));
    assert!(fixed == expected || (fixed.is_err() && stream.len() > room / 32), "in {room} bytes");

    let limit = rng.usize(..=stream.len());
    let limited = |reads| parse(Parser::new().max_event_bytes(limit), reads);
    assert_eq!(limited(split(stream, rng)), limited(vec![stream]), "limited to {limit}");
}
