//! Counts instructions and bytes of stack.

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;

/// With `-icount shift=0` an instruction takes 1 ns, and the board's clock ticks at 25 MHz.
const INSTRUCTIONS_A_TICK: u64 = 40;

pub struct InstructionCounter(SYST);

impl InstructionCounter {
    /// Panics unless a loop of known length counts right.
    pub fn new() -> Self {
        let mut timer = cortex_m::Peripherals::take().expect("nothing else takes them").SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(0xFF_FFFF);
        timer.enable_counter();
        let mut counter = Self(timer);
        // SAFETY: the loop changes only its own register and the flags.
        let known = counter.count(|| unsafe {
            core::arch::asm!("2: subs {0}, #1", "bne 2b", inout(reg) 100_000 => _);
        });
        assert!(known.abs_diff(200_000) < 200, "counted {known}: run QEMU with -icount shift=0");
        counter
    }

    pub fn count(&mut self, work: impl FnOnce()) -> u64 {
        self.0.clear_current();
        while SYST::get_current() == 0 {}
        let start = SYST::get_current();
        work();
        let ticks = start - SYST::get_current();
        assert!(!self.0.has_wrapped(), "the work took too long to count");
        u64::from(ticks) * INSTRUCTIONS_A_TICK
    }
}

/// Paints the free stack, runs `work`, and finds the deepest word that changed.
#[inline(never)]
pub fn peak_stack(work: impl FnOnce()) -> usize {
    const PAINT: u32 = 0xC5C5_C5C5;
    const WORDS: usize = 4096;
    let top = cortex_m::register::msp::read() as *mut u32;
    for depth in 1..WORDS {
        // SAFETY: these words are free RAM below the stack pointer, and no interrupt is enabled.
        unsafe { top.sub(depth).write_volatile(PAINT) };
    }
    work();
    let mut depth = WORDS - 1;
    // SAFETY: as above.
    while depth > 0 && unsafe { top.sub(depth).read_volatile() } == PAINT {
        depth -= 1;
    }
    depth * size_of::<u32>()
}
