//! Every route, the driver and the checks, to show that none of them allocates or panics.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::pin::pin;
use core::task::{Context, Waker};

use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use tokenwire_core::{Decoder, ErrorCode, Json, Request, Tool, adapters, driver};

/// Reports any length and any error.
struct Connection;

impl ErrorType for Connection {
    type Error = ErrorKind;
}

impl Read for Connection {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        black_box(Ok(black_box(buffer).len()))
    }
}

impl Write for Connection {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        black_box(Ok(black_box(bytes).len()))
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// Once only: the compiler gives every `async fn` a panic for a poll after its end.
#[inline(always)]
fn poll_once(future: impl Future) {
    _ = black_box(pin!(future).poll(&mut Context::from_waker(Waker::noop())));
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut buffer = [0; 256];
    let text = || black_box("");
    loop {
        black_box(&Json::new(text()).map(|schema| Tool::new(text(), text(), schema)));
        black_box(ErrorCode::classify(black_box(None), &[text()]));

        let Some(&adapter) = black_box(adapters::ALL).first() else { continue };
        let request = Request::new(text());
        black_box(&adapter.encode_to_slice(black_box(&request), budgets::buffer()));
        if let Ok(body) = driver::Body::new(adapter, black_box(&request)) {
            poll_once(body.write(&mut Connection, &mut buffer));
        }
        let mut decoder = Decoder::with_scratch(adapter.dialect(), budgets::buffer())
            .options(black_box(Default::default()));
        poll_once(driver::read_reply(&mut decoder, &mut Connection, &mut buffer, budgets::sink));
    }
}
