//! Like `chat`, with the code for replay data, citations and think tags.
#![no_std]
#![no_main]

use tokenwire_core::adapters::OpenAiChat;

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        budgets::exchange(&OpenAiChat, core::hint::black_box(Default::default()));
    }
}
