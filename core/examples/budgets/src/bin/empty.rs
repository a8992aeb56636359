//! The vector table and start-up code, which are subtracted from the other programs' sizes.
#![no_std]
#![no_main]

#[cfg(feature = "plant-allocation")]
extern crate alloc;

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        let input = budgets::input();
        #[cfg(feature = "plant-allocation")]
        let input = alloc::vec::Vec::from(input);
        #[cfg(feature = "plant-panic")]
        let input = input[0];
        core::hint::black_box(input);
    }
}
