//! A loopback server that is never the bottleneck: it answers any request with prepared bytes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tokenwire_benches::{Content, Generated, Reads, Wire, generate};

/// The argument that makes this program the server.
pub const SERVE: &str = "--serve";

/// The reply to every request.
pub fn reply() -> Generated {
    generate(Wire::OpenAiChat, Content::Ascii, 10_000, 1)
}

/// The server, in a process of its own so that its CPU time is not counted.
pub struct Server {
    process: Child,
    pub url: String,
}

impl Server {
    pub fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut process =
            command.arg(SERVE).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let url = output.lines().next().context("the server did not start")??;
        Ok(Self { process, url })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // This closes its standard input first.
        _ = self.process.wait();
    }
}

/// Prints its URL, and serves until standard input closes.
pub fn serve() -> Result<()> {
    let mut response = Vec::from(
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n",
    );
    // One event a chunk, as providers flush them, and then the empty chunk that ends the body.
    for event in Wire::OpenAiChat.split(&reply().body, Reads::Events).into_iter().chain([&[][..]]) {
        response.extend([format!("{:x}\r\n", event.len()).as_bytes(), event, b"\r\n"].concat());
    }
    let response: &[u8] = response.leak();

    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("http://{}/v1", listener.local_addr()?);
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            std::thread::spawn(move || -> io::Result<()> {
                socket.set_nodelay(true)?;
                loop {
                    read_request(&socket)?;
                    socket.write_all(response)?;
                }
            });
        }
    });
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}

/// The body of the next request, which gets no answer.
pub fn receive_one(listener: &TcpListener) -> io::Result<Vec<u8>> {
    read_request(&listener.accept()?.0)
}

fn read_request(socket: &TcpStream) -> io::Result<Vec<u8>> {
    let mut reader = BufReader::new(socket);
    let headers = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let lengths = headers
        .filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; lengths.last().ok_or(io::ErrorKind::UnexpectedEof)?];
    reader.read_exact(&mut body)?;
    Ok(body)
}
