use std::time::Duration;

use tokio::time::Instant;

use crate::support::*;

const PING: &str = ": ping\n\n";
const NEVER: (u64, &str) = (1 << 20, END);

/// The error of a default client, and how many seconds it took.
async fn timeout(wire: Wire, adjust: fn(&mut Timeouts)) -> (Error, u64) {
    let builder =
        unplugged().settings(no_retry).settings(|settings| adjust(&mut settings.timeouts));
    let started = Instant::now();
    let error = failure(wire.client(builder).stream(ask())).await;
    assert_eq!(error.code(), ErrorCode::Timeout);
    (error, started.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn each_clock_runs_out_on_time_and_is_named() {
    let pings = [(0, DELTA)].into_iter().chain([(100, PING); 100]);
    let cases: [(_, fn(&mut Timeouts), _, _); 5] = [
        (Wire::new([NEVER]), |_| {}, "first-byte", 300),
        (Wire::new([NEVER]), |t| t.first_byte = Some(Duration::from_secs(20)), "first-byte", 20),
        (Wire::new([(200, DELTA), NEVER]), |_| {}, "idle", 500),
        (Wire::new(pings), |_| {}, "content", 900),
        (Wire::new([(1, DELTA); 99]), |t| t.total = Some(Duration::from_secs(30)), "total", 30),
    ];
    for (wire, adjust, clock, seconds) in cases {
        let (error, took) = timeout(wire, adjust).await;
        assert!(error.failure().message.starts_with(clock), "{error}");
        assert!((seconds..=seconds + 2).contains(&took), "{clock} took {took} s");
    }
}

#[tokio::test(start_paused = true)]
async fn a_healthy_stream_has_no_deadline() {
    let wire = Wire::new(
        [[(250, PING), (250, PING), (250, DELTA)]; 20].concat().into_iter().chain([(0, END)]),
    );
    let reply = wire.client(unplugged()).stream(ask()).reply().await.unwrap();
    assert_eq!(reply.text(), "word ".repeat(20));
}

#[tokio::test(start_paused = true)]
async fn a_consumers_own_pause_is_not_the_servers_silence() {
    let wire = Wire::new([(0, DELTA), (200, DELTA), (0, END)]);
    let mut stream = wire.client(unplugged()).stream(ask());
    until_text(&mut stream).await;
    tokio::time::sleep(Duration::from_hours(1)).await;
    assert_eq!(stream.reply().await.unwrap().text(), "word word ");
}

#[tokio::test]
async fn a_stalled_socket_is_closed_and_its_text_kept() {
    let server = serve([Response::chat().text("kept").stall()]).await;
    let builder = server.builder().settings(|settings| {
        settings.timeouts.first_byte = Some(Duration::from_secs(30));
        settings.timeouts.idle = Duration::from_millis(50);
    });
    let error = soon(failure(builder.build().unwrap().stream(ask()))).await;
    assert_eq!((error.code(), error.partial().text()), (ErrorCode::Timeout, "kept".into()));
    soon(server.closed()).await;
}

#[tokio::test]
async fn a_handshake_that_never_ends_is_a_connect_timeout() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let route = unplugged().get_route("scripted").unwrap();
    let route = route.base_url(format!("https://{}", silent.local_addr().unwrap()));
    let builder = Client::builder().route(route).http(reqwest::Client::builder().no_proxy());
    let builder =
        builder.settings(no_retry).settings(|s| s.timeouts.connect = Duration::from_millis(20));
    let error = soon(failure(builder.build().unwrap().stream(ask()))).await;
    assert!(error.to_string().starts_with("TIMEOUT: connect timeout"), "{error}");
}
