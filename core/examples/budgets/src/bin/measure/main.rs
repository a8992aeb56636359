//! Decodes recorded replies under QEMU, and prints `NAME VALUE` for each figure that it measures.
//!
//! QEMU loads the replies at [`REPLIES`], each as a line `DIALECT LENGTH` and then its body.
#![no_std]
#![no_main]

mod meters;
mod rival;

use core::hint::black_box;

use cortex_m_semihosting::{debug, hprintln};
use tokenwire_core::{DecodeOptions, Decoder, Dialect, Event, adapters};

const REPLIES: *const [u8; 16 << 20] = 0x2100_0000 as _;
const SCRATCH: usize = 3072;
const READ: usize = 256;

type Sink<'a> = &'a mut dyn FnMut(&str);

fn replies() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    // SAFETY: this is the board's PSRAM, which the program never writes.
    let mut rest: &[u8] = unsafe { &*REPLIES };
    core::iter::from_fn(move || {
        let line = rest.split_off(..=rest.iter().take(64).position(|&byte| byte == b'\n')?)?;
        let (dialect, len) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
        Some((dialect, rest.split_off(..len.parse().ok()?)?))
    })
}

fn decoder<'s>(dialect: &'static Dialect, scratch: &'s mut [u8]) -> Decoder<'s> {
    let mut options = DecodeOptions::default();
    options.extras = false;
    Decoder::with_scratch(dialect, scratch).options(options)
}

#[inline(never)]
fn decode(decoder: &mut Decoder<'_>, body: &[u8], read: usize, sink: Sink<'_>) {
    let mut each = |event: Event<'_>| match event {
        Event::TextDelta { text, .. }
        | Event::ReasoningDelta { text, .. }
        | Event::ToolCallDelta { arguments: text, .. } => sink(text),
        _ => {}
    };
    body.chunks(read).for_each(|read| decoder.feed(read, &mut each));
    decoder.end(&mut each);
}

fn checksum(run: impl FnOnce(Sink<'_>)) -> u32 {
    let mut sum = 0u32;
    run(&mut |text| {
        text.bytes().for_each(|byte| sum = sum.wrapping_mul(31).wrapping_add(byte.into()))
    });
    sum
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut counter = meters::InstructionCounter::new();
    let mut scratch = [0; SCRATCH];
    let discard: Sink<'_> = &mut |text| _ = black_box(text);
    let (mut stack, mut events, mut ours, mut theirs, mut unlike) = (0, 0, 0, 0, 0);

    for (name, body) in replies() {
        let route = adapters::ALL.iter().find(|route| route.endpoint().name == name);
        let dialect = route.expect("every dialect is a route").dialect();
        // Whole, and cut short so that the failure's path runs too.
        for (body, read) in [(body, READ), (&body[..body.len().min(4096) / 2], 1)] {
            let mut decoder = decoder(dialect, &mut scratch);
            stack = stack.max(meters::peak_stack(|| decode(&mut decoder, body, read, discard)));
        }

        let mut tokenwire =
            |sink: Sink<'_>| decode(&mut decoder(dialect, &mut scratch), body, READ, sink);
        let rival = |sink: Sink<'_>| rival::decode(body, READ, sink);
        if name == "openai-chat" && checksum(&mut tokenwire) == checksum(rival) {
            events +=
                body.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"data:")).count()
                    as u64;
            ours += counter.count(|| tokenwire(discard));
            theirs += counter.count(|| rival(discard));
        } else if name == "openai-chat" {
            unlike += 1;
        }
    }

    assert!(events > 0, "both decoders must agree on some openai-chat reply");
    hprintln!("ram {}", size_of::<Decoder<'_>>() + SCRATCH);
    hprintln!("stack {}", stack);
    hprintln!("instructions {}", ours / events);
    hprintln!("rival_instructions {}", theirs / events);
    hprintln!("unlike {}", unlike);
    loop {
        debug::exit(debug::EXIT_SUCCESS);
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    hprintln!("{}", info);
    loop {
        debug::exit(debug::EXIT_FAILURE);
    }
}
