use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, rustls};

use crate::support::*;

/// A TLS listener that offers one protocol, a route to it, and an HTTP client that trusts it.
async fn tls(protocol: &[u8]) -> (TcpListener, TlsAcceptor, Route, reqwest::ClientBuilder) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    );
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let mut config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    config.alpn_protocols = vec![protocol.into()];
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let root = reqwest::Certificate::from_der(made.cert.der()).unwrap();
    let trusting = reqwest::Client::builder().no_proxy().tls_certs_only([root]);
    let route = unplugged().get_route("scripted").unwrap().base_url(url);
    (listener, Arc::new(config).into(), route, trusting)
}

/// A route that reaches `server` over HTTPS, and an HTTP client that trusts it.
async fn behind_tls(server: &Server) -> (Route, reqwest::ClientBuilder) {
    let behind = server.url().trim_start_matches("http://").to_owned();
    let (listener, acceptor, route, trusting) = tls(b"http/1.1").await;
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            if let Ok(mut near) = acceptor.accept(socket).await {
                let mut far = TcpStream::connect(&behind).await.unwrap();
                let _ = tokio::io::copy_bidirectional(&mut near, &mut far).await;
            }
        }
    });
    (route, trusting)
}

#[tokio::test]
async fn https_goes_through_a_proxys_tunnel() {
    let server = serve([says("tunnelled")]).await;
    let (route, trusting) = behind_tls(&server).await;
    let origin = route.url().unwrap().authority().to_owned();
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let http = trusting.proxy(reqwest::Proxy::all(url).unwrap());
    let client = Client::builder().route(route).http(http).build().unwrap();
    let tunnel = tokio::spawn(async move {
        let (mut near, mut head) = (proxy.accept().await.unwrap().0, Vec::new());
        while !head.ends_with(b"\r\n\r\n") {
            head.push(near.read_u8().await.unwrap());
        }
        assert!(head.starts_with(format!("CONNECT {origin} ").as_bytes()));
        near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
        let mut far = TcpStream::connect(origin).await.unwrap();
        let _ = tokio::io::copy_bidirectional(&mut near, &mut far).await;
    });
    assert_eq!(soon(client.complete(ask())).await.unwrap().text(), "tunnelled");
    drop(client);
    soon(tunnel).await.unwrap();
}

#[tokio::test]
async fn https_works_with_a_trusted_certificate_and_only_then() {
    let server = serve([says("private")]).await;
    let (route, trusting) = behind_tls(&server).await;
    let builder = || Client::builder().route(route.clone()).settings(no_retry);
    let error = soon(builder().build().unwrap().complete(ask())).await.unwrap_err();
    assert!(error.to_string().to_lowercase().contains("certificate"), "{error}");
    let reply = soon(builder().http(trusting).build().unwrap().complete(ask())).await;
    assert_eq!((reply.unwrap().text(), server.requests().len()), ("private".into(), 1));
}

#[tokio::test]
async fn http2_carries_calls_on_one_connection_and_a_drop_resets_only_its_own() {
    let (listener, acceptor, route, trusting) = tls(b"h2").await;
    let (started, mut bodies) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        let socket = acceptor.accept(listener.accept().await.unwrap().0).await.unwrap();
        let mut connection = h2::server::handshake(socket).await.unwrap();
        while let Some(Ok((request, mut respond))) = connection.accept().await {
            let mut body = respond.send_response(http::Response::new(()), false).unwrap();
            body.send_data(bytes::Bytes::from(DELTA), false).unwrap();
            started.send((body, request)).unwrap();
        }
    });
    let client = Client::builder().route(route).http(trusting).build().unwrap();
    let (mut dropped, mut kept) = (client.stream(ask()), client.stream(ask()));
    until_text(&mut dropped).await;
    until_text(&mut kept).await;
    let (mut first, mut second) = (bodies.recv().await.unwrap(), bodies.recv().await.unwrap());
    drop(dropped);
    assert_eq!(
        soon(std::future::poll_fn(|cx| first.0.poll_reset(cx))).await.unwrap(),
        h2::Reason::CANCEL
    );
    second.0.send_data(END.into(), true).unwrap();
    assert_eq!(soon(kept.reply()).await.unwrap().text(), "word ");
}

#[tokio::test]
async fn a_proxy_carries_the_call() {
    let (proxy, origin) = (serve([says("by proxy")]).await, serve([says("direct")]).await);
    let http = reqwest::Client::builder().proxy(reqwest::Proxy::all(proxy.url()).unwrap());
    let reply = origin.builder().http(http).build().unwrap().complete(ask()).await.unwrap();
    assert_eq!(reply.text(), "by proxy");
    assert_eq!(proxy.requests()[0].path, format!("{}/chat/completions", origin.url()));
}

#[tokio::test]
async fn a_connection_is_reused_although_the_reply_ends_before_its_body() {
    use std::time::Duration;
    let server = serve([says("a").delay(Duration::from_millis(2))]).await;
    let client = server.client();
    for _ in 0..10 {
        client.complete(ask()).await.unwrap();
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert!(server.connections() < 10);
}
