//! The SSE parser alone.
#![no_std]
#![no_main]

use core::hint::black_box;

use tokenwire_core::sse::Parser;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut parser = Parser::with_scratch(budgets::buffer());
    loop {
        if black_box(true) {
            black_box(&parser.next(&mut budgets::input()));
        } else {
            black_box(&parser.leftover());
        }
    }
}
