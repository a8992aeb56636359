//! What the sized programs share. They are linked and never run.
//!
//! None declares an allocator, so any use of `alloc` fails to build. Every input passes through
//! `black_box`, so the optimiser has to keep each path that some input could take.
#![no_std]

use core::hint::black_box;

use tokenwire_core::{Adapter, DecodeOptions, Decoder, ErrorCode, Event, Failure, Request};

/// The link succeeds only if the optimiser has removed every call of this.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}

/// Bytes that could be anything.
pub fn input() -> &'static [u8] {
    black_box(&[])
}

/// A buffer that could have any length.
pub fn buffer() -> &'static mut [u8] {
    black_box(&mut [])
}

/// Could look at all of `event`.
pub fn sink(event: Event<'_>) {
    black_box(&event);
}

/// The options with which the scratch meets its budget: no extras. The limits could be anything.
#[inline(always)]
pub fn lean_options() -> DecodeOptions {
    let mut options = DecodeOptions::default();
    (options.max_event_bytes, options.max_reply_bytes) = black_box((0, 0));
    (options.max_depth, options.max_blocks, options.skip_malformed) = black_box((0, 0, false));
    options.extras = false;
    options
}

/// Writes any request, and decodes any reply.
#[inline(always)]
pub fn exchange(adapter: &impl Adapter, options: DecodeOptions) {
    let request = Request::default();
    let written = black_box(adapter).encode(black_box(&request), &mut |bytes| _ = black_box(bytes));
    black_box(&written);

    let mut decoder = Decoder::with_scratch(adapter.dialect(), buffer()).options(options);
    while !decoder.is_finished() {
        match black_box(0) {
            0 => decoder.feed(input(), sink),
            1 => decoder.end(sink),
            _ => decoder.abort(black_box(Failure::new(ErrorCode::Timeout, "")), sink),
        }
    }
}
