//! All that is particular to QEMU's `mps2-an386`. On a real board, replace this file.

// For the critical sections that semihosting takes.
use cortex_m as _;
use cortex_m_semihosting::{debug, hprintln};
use embassy_futures::yield_now;
use embedded_io_async::{ErrorType, Read, Write};

/// UART0, which QEMU joins to a TCP connection.
pub struct Uart(());

#[derive(Clone, Copy)]
enum Register {
    Data = 0x4000_4000,
    State = 0x4000_4004,
    Control = 0x4000_4008,
    BaudDivider = 0x4000_4010,
}

const TRANSMIT: u32 = 1;
const RECEIVE: u32 = 2;

impl Register {
    fn get(self) -> u32 {
        // SAFETY: the address is a register of this board.
        unsafe { (self as usize as *const u32).read_volatile() }
    }

    fn set(self, value: u32) {
        // SAFETY: the address is a register of this board, and writing it touches no memory.
        unsafe { (self as usize as *mut u32).write_volatile(value) }
    }
}

impl Uart {
    pub fn new() -> Self {
        Register::BaudDivider.set(16);
        Register::Control.set(TRANSMIT | RECEIVE);
        // QEMU delivers nothing until the first read.
        Register::Data.get();
        Self(())
    }
}

impl ErrorType for Uart {
    type Error = !;
}

impl Read for Uart {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, !> {
        let Some(byte) = buffer.first_mut() else { return Ok(0) };
        while Register::State.get() & RECEIVE == 0 {
            yield_now().await;
        }
        *byte = Register::Data.get() as u8;
        Ok(1)
    }
}

impl Write for Uart {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, !> {
        for &byte in bytes {
            Register::Data.set(byte.into());
            self.flush().await?;
        }
        Ok(bytes.len())
    }

    async fn flush(&mut self) -> Result<(), !> {
        while Register::State.get() & TRANSMIT != 0 {
            yield_now().await;
        }
        Ok(())
    }
}

pub fn exit(success: bool) -> ! {
    loop {
        debug::exit(if success { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    hprintln!("{}", info);
    exit(false)
}
