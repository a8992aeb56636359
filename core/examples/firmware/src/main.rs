//! Asks a model about the weather, runs the tool that it calls, and prints its answer.
//!
//! There is no allocator. On a real board, `Uart` becomes a TCP or TLS socket, `block_on` your
//! executor, and `hprint` your display or log; `docs/embedded.md` has the rest.
#![no_std]
#![no_main]

mod board;

use cortex_m_semihosting::{hprint, hprintln};
use embedded_io_async::{Read, Write};
use heapless::String;
use reqwless::client::HttpConnection;
use reqwless::headers::ContentType;
use reqwless::request::{RequestBody, RequestBuilder};
use tokenwire_core::adapters::OpenAiChat;
use tokenwire_core::{
    Adapter, Block, DecodeOptions, Decoder, ErrorCode, Event, Failure, FinishReason, Json, Message,
    Request, Role, Tool, ToolChoice, driver,
};

const HOST: &str = "localhost";
const PATH: &str = "/v1/chat/completions";
const MODEL: &str = "smol";
const SCHEMA: &str = r#"{"type":"object","required":["city"],"additionalProperties":false,
    "properties":{"city":{"type":"string","enum":["Paris","Zürich"]}}}"#;

#[cortex_m_rt::entry]
fn main() -> ! {
    let result = embassy_futures::block_on(chat(&mut board::Uart::new()));
    if let Err(code) = result {
        hprintln!("failed: {}", code);
    }
    board::exit(result.is_ok())
}

async fn chat(socket: &mut (impl Read + Write)) -> Result<(), ErrorCode> {
    let schema = Json::new(SCHEMA).expect("the schema is JSON");
    let tools = [Tool::new("get_weather", "Weather for a city", schema).expect("a valid name")];
    let base = Request::new(MODEL).tools(&tools).temperature(0.0).max_tokens(40);

    let question = [Block::text("What is the weather in Paris?")];
    let history = [Message::new(Role::User, &question)];
    let request = base.clone().messages(&history).tool_choice(ToolChoice::Required);
    let call = exchange(socket, &request).await?.ok_or(ErrorCode::EmptyResponse)?;

    let output = [Block::text(call.run())];
    hprintln!("tool: {} {} -> {}", call.name, call.arguments, call.run());
    let asked = [Block::tool_call(&*call.id, &*call.name, &*call.arguments)];
    let answered = [Block::tool_result(&*call.id, &output)];
    let history = [
        Message::new(Role::User, &question),
        Message::new(Role::Assistant, &asked),
        Message::new(Role::User, &answered),
    ];
    hprint!("answer: ");
    exchange(socket, &base.messages(&history).tool_choice(ToolChoice::None)).await?;
    hprintln!();
    Ok(())
}

/// Sends one turn and prints its text as it comes. Returns the first tool call, if it is whole.
async fn exchange(
    socket: &mut (impl Read + Write),
    request: &Request<'_>,
) -> Result<Option<Call>, ErrorCode> {
    let adapter = OpenAiChat;
    let body = HttpBody(driver::Body::new(&adapter, request).map_err(|failure| report(&failure))?);
    let post = reqwless::request::Request::post(PATH).host(HOST);
    let post = post.content_type(ContentType::ApplicationJson).body(body).build();
    let (mut connection, mut headers) = (HttpConnection::Plain(socket), [0; 1024]);
    let response = connection.send(post, &mut headers).await.map_err(|_| ErrorCode::Transport)?;
    if !response.status.is_successful() {
        return Err(ErrorCode::classify(Some(response.status.0), &[]));
    }

    let (mut scratch, mut buffer) = ([0; 3072], [0; 256]);
    let mut options = DecodeOptions::default();
    options.extras = false;
    let mut decoder = Decoder::with_scratch(adapter.dialect(), &mut scratch).options(options);
    let (mut call, mut outcome) = (Call::default(), Ok(false));
    let mut reader = response.body().reader();
    let reply = driver::read_reply(&mut decoder, &mut reader, &mut buffer, |event| match event {
        Event::TextDelta { text, .. } => hprint!("{}", text),
        Event::Finish(reason) => {
            let has_call = reason == FinishReason::ToolCalls;
            outcome = reason.failure().map_or(Ok(has_call), |failure| Err(report(failure)));
        }
        event => call.gather(event),
    });
    reply.await.map_err(|_| ErrorCode::Transport)?;
    // The next turn uses this socket, so the rest of the body has to leave it.
    while let Ok(1..) = reader.read(&mut buffer).await {}

    let is_whole = outcome? && !call.overflowed && Json::new(&*call.arguments).is_ok();
    Ok(is_whole.then_some(call))
}

fn report(failure: &Failure<'_>) -> ErrorCode {
    hprintln!("{}", failure.message);
    failure.code
}

#[derive(Default)]
struct Call {
    index: Option<u32>,
    id: String<64>,
    name: String<32>,
    arguments: String<128>,
    /// A part of the call did not fit.
    overflowed: bool,
}

impl Call {
    fn gather(&mut self, event: Event<'_>) {
        let mut is_first = |index| *self.index.get_or_insert(index) == index;
        self.overflowed |= match event {
            Event::ToolCallId { index, id } if is_first(index) => {
                self.id.clear();
                self.id.push_str(id).is_err()
            }
            Event::ToolCallName { index, name } if is_first(index) => {
                self.name.push_str(name).is_err()
            }
            Event::ToolCallDelta { index, arguments } if is_first(index) => {
                self.arguments.push_str(arguments).is_err()
            }
            _ => false,
        };
    }

    /// A board would read a sensor here; serde-json-core can parse the arguments.
    fn run(&self) -> &'static str {
        if self.name == "get_weather" { "21 degrees and sunny" } else { "There is no such tool." }
    }
}

/// Lets reqwless send the body as it is encoded.
struct HttpBody<'a>(driver::Body<'a>);

impl RequestBody for HttpBody<'_> {
    fn len(&self) -> Option<usize> {
        Some(self.0.content_length())
    }

    async fn write<W: Write>(&self, writer: &mut W) -> Result<(), W::Error> {
        self.0.write(writer, &mut [0; 512]).await
    }
}
