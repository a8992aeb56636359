//! How a body reaches its consumer: at once, in order, and no faster than it is read.

use std::time::Duration;

use crate::support::*;

/// Runs a test as a consumer on the runtime's own thread, and as one under `#[tokio::main]`.
fn on_both_runtimes(test: impl AsyncFn()) {
    use tokio::runtime::Builder;
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        builder.enable_all().build().unwrap().block_on(soon(test()));
    }
}

#[test]
fn a_lone_token_is_not_held_back_and_a_drop_hangs_up() {
    on_both_runtimes(async || {
        let burst = (0..200).fold(Response::chat(), |script, _| script.send(DELTA));
        let server = serve([burst.delay(Duration::from_millis(10)).text("last").stall()]).await;
        let mut stream = server.client().stream(ask());
        for _ in 0..=200 {
            until_text(&mut stream).await;
        }
        drop(stream);
        server.closed().await;
    });
}

#[test]
fn a_burst_is_delivered_in_order_before_its_failure() {
    on_both_runtimes(async || {
        let words: Vec<_> = (0..3000).map(|n| format!("{n} ")).collect();
        let script = words.iter().fold(Response::chat(), |script, word| script.text(word));
        let server = serve([script.cut()]).await;
        let (chunks, error) = drain(server.client().stream(ask())).await;
        assert_eq!(deltas(&chunks), words.concat());
        assert_eq!(error.unwrap().code(), ErrorCode::StreamClosed);
    });
}

#[test]
fn a_slow_consumer_slows_the_socket() {
    on_both_runtimes(async || {
        let piece = bytes::Bytes::from(DELTA.repeat(20_000));
        let burst = (0..100).fold(Response::chat(), |script, _| script.send(DELTA));
        let script = (0..200).fold(burst, |script, _| script.send(piece.clone()));
        let server = serve([script]).await;
        let mut stream = server.client().stream(ask());
        for _ in 0..100 {
            until_text(&mut stream).await;
        }
        let mut sent = usize::MAX;
        while std::mem::replace(&mut sent, server.bytes_sent()) != sent {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        assert!(sent < 50 * piece.len(), "{sent} bytes were taken");
    });
}

#[test]
fn a_delta_costs_no_allocation_amortised() {
    let runtime = || tokio::runtime::Builder::new_multi_thread().enable_all().build().unwrap();
    let elsewhere = runtime();
    let script = (0..20_000).fold(Response::chat(), |script, _| script.send(DELTA));
    let server = elsewhere.block_on(serve([script.finish()]));
    let here = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut length = 0;
    let counted = allocation_counter::measure(|| {
        length = here.block_on(server.client().stream(ask()).reply()).unwrap().text().len();
    });
    assert_eq!(length, 20_000 * "word ".len());
    assert!(counted.count_total < 1000, "{counted:?}");
}
