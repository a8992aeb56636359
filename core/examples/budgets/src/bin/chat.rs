//! The `openai-chat` request writer and decoder.
#![no_std]
#![no_main]

use tokenwire_core::adapters::OpenAiChat;

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        budgets::exchange(&OpenAiChat, budgets::lean_options());
    }
}
