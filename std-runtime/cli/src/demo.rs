//! A whole exchange with a scripted server: reasoning, a tool call, its result and an answer.

use std::time::Duration;

use serde_json::json;
use tokenwire::testing::{Response, Server};
use tokenwire::{Block, Error, ErrorCode, Message, Request, Role, Tool};

use crate::{chat::view, exit::Exit, output::note};

const QUESTION: &str = "Do I need an umbrella in Lisbon today?";
const FORECAST: &str = r#"{"sky":"clear","celsius":21}"#;

pub(crate) async fn run() -> Result<(), Exit> {
    let thought = "That depends on the weather there, so I will look it up.";
    let asks = spoken(thought, Response::reasoning)
        .tool_call("call_1", "get_weather", r#"{"city":"Lisbon"}"#)
        .usage(61, 27);
    let answers = spoken("No umbrella needed: Lisbon is clear and 21 °C.", Response::text);
    let server = Server::start([asks.finish(), answers.usage(104, 14).finish()]).await?;
    note(format_args!(
        "The server at {} is scripted: no model is running. The HTTP client and the decoder are \
         the real ones.\n\n> {QUESTION}",
        server.url()
    ));

    let client = server.client();
    let schema = json!({ "type": "object", "properties": { "city": { "type": "string" } } });
    let tool = Tool::new("get_weather", "Today's weather in a city", schema)
        .map_err(|error| Error::new(ErrorCode::InvalidRequest, error.to_string()))?;
    let mut request = Request::new("scripted/demo").tool(tool).user(QUESTION);
    loop {
        let reply = view::show(client.stream(request.clone())).await?;
        let results = reply.tool_calls().map(|call| {
            note(format_args!("{} returns {FORECAST}", call.name));
            Block::tool_result(call.id.clone(), [Block::text(FORECAST)])
        });
        let results: Vec<_> = results.collect();
        if results.is_empty() {
            note("\nWith a real model: tokenwire chat -m ROUTE/MODEL \"Hello\"");
            return Ok(());
        }
        request = request.message(reply).message(Message::new(Role::User, results));
    }
}

/// Streams `sentence` a word at a time, at about a model's pace.
fn spoken(sentence: &str, say: fn(Response, &str) -> Response) -> Response {
    let words = sentence.split_inclusive(' ');
    words.fold(Response::chat(), |so_far, word| say(so_far.delay(Duration::from_millis(30)), word))
}
