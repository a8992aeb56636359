//! Decodes one reply into chunks, as lines of JSON. `decode.mjs` is the JavaScript side.
//!
//! The host puts bytes where [`input`] says, calls [`open`] or [`feed`], and reads [`output`].

use std::cell::RefCell;

use tokenwire_core::{Assembler, Decoder, Event, adapters};

#[derive(Default)]
struct State {
    input: Vec<u8>,
    output: Vec<u8>,
    reply: Option<(Decoder<'static>, Assembler)>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Makes room for `len` bytes of input, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn input(len: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.input.resize(len, 0);
        state.input.as_mut_ptr()
    })
}

/// The address of the latest chunks.
#[unsafe(no_mangle)]
pub extern "C" fn output() -> *const u8 {
    STATE.with_borrow(|state| state.output.as_ptr())
}

/// Starts a reply from the `route/model` in the input. Returns whether there is such a route.
#[unsafe(no_mangle)]
pub extern "C" fn open() -> bool {
    STATE.with_borrow_mut(|state| {
        let target = String::from_utf8_lossy(&state.input);
        let (route, model) = target.split_once('/').unwrap_or((&target, ""));
        let adapter = adapters::ALL.iter().find(|adapter| adapter.endpoint().name == route);
        state.reply = adapter.map(|it| (Decoder::new(it.dialect()), Assembler::new(route, model)));
        state.reply.is_some()
    })
}

/// Decodes the input, or ends the reply if the body has ended. Returns the output's length.
#[unsafe(no_mangle)]
pub extern "C" fn feed(ended: bool) -> usize {
    STATE.with_borrow_mut(|State { input, output, reply }| {
        let Some((decoder, assembler)) = reply else { return 0 };
        output.clear();
        let sink = |event: Event<'_>| {
            assembler.push(event, |chunk| {
                serde_json::to_writer(&mut *output, &chunk).expect("a chunk is JSON");
                output.push(b'\n');
            });
        };
        match ended {
            true => decoder.end(sink),
            false => decoder.feed(input, sink),
        }
        output.len()
    })
}
