//! `tokenwire check`: finds out what an endpoint can do by trying it.

use std::io::{self, Write};

use clap::Args;
use serde_json::json;
use tokenwire::{
    Block, Call, Chunk, Client, Effort, Error, ErrorCode, FinishReason, Message, Reply, Request,
    Role, Tool, ToolChoice,
};

use crate::connection::Connection;
use crate::exit::{Exit, describe};
use crate::output::printable;

const GREETING: &str = "Remember the word \"lantern\". Say hello in one short sentence.";
const WEATHER: &str = "What is the weather in Paris?";

#[derive(Args)]
pub(crate) struct Check {
    /// The most tokens for each of about five replies
    #[arg(long, value_name = "N", default_value_t = 2048)]
    max_tokens: u32,
    #[command(flatten)]
    connection: Connection,
}

enum Verdict {
    Works(String),
    /// The endpoint answered, and lacks the feature.
    Lacks(String),
    Skipped(&'static str),
    Failed(Error),
}

impl Check {
    pub(crate) async fn run(self) -> Result<(), Exit> {
        let base = Request::new(self.connection.model.as_str()).max_tokens(self.max_tokens);
        let prober = Prober { client: self.connection.builder()?.build()?, base };
        // If even this fails, the cause is the key or the address, and says nothing of features.
        let (greeting, text) = prober.text().await?;
        let mut failure = None;
        let mut report = |name, verdict| {
            let (word, detail) = match verdict {
                Verdict::Works(detail) => ("yes", detail),
                Verdict::Lacks(detail) => ("no", detail),
                Verdict::Skipped(detail) => ("skipped", detail.into()),
                Verdict::Failed(error) => ("failed", describe(failure.insert(error))),
            };
            writeln!(io::stdout(), "{name:<12} {word:<8} {}", printable(&detail).replace('\n', " "))
        };
        report("text", text)?;
        report("usage", usage(&greeting))?;
        report("second turn", prober.second_turn(&greeting).await)?;
        let (call, tools) = prober.tools().await;
        report("tools", tools)?;
        report("tool result", prober.tool_result(call).await)?;
        report("reasoning", prober.reasoning(&greeting).await)?;
        failure.map_or(Ok(()), |error| Err(error.into()))
    }
}

struct Prober<'a> {
    client: Client,
    base: Request<'a>,
}

impl<'a> Prober<'a> {
    async fn ask(&self, request: Request<'_>) -> Result<Reply, Error> {
        self.client.complete(Call::new(request).cached(false)).await
    }

    /// Asks in the first of several ways that the route can express and the server takes.
    async fn ask_somehow(&self, first: Request<'_>, rest: &[Request<'_>]) -> Result<Reply, Error> {
        let mut outcome = self.ask(first).await;
        for request in rest {
            if outcome.as_ref().is_err_and(is_refusal) {
                outcome = self.ask(request.clone()).await;
            }
        }
        outcome
    }

    async fn text(&self) -> Result<(Reply, Verdict), Error> {
        let call = Call::new(self.base.clone().user(GREETING)).cached(false);
        let (mut stream, mut deltas) = (self.client.stream(call), 0);
        while let Some(chunk) = stream.next().await {
            deltas += usize::from(matches!(chunk?, Chunk::TextDelta { .. }));
        }
        let reply = stream.reply().await?;
        let from = reply.origin.as_ref().map(|by| format!(", from {}/{}", by.route, by.model));
        let verdict = match deltas {
            0 => absent("text", &reply),
            1 => Verdict::Works(format!("in one piece{}", from.unwrap_or_default())),
            _ => Verdict::Works(format!("in {deltas} deltas{}", from.unwrap_or_default())),
        };
        Ok((reply, verdict))
    }

    async fn second_turn(&self, greeting: &Reply) -> Verdict {
        let request = self.base.clone().user(GREETING).message(greeting.clone());
        continued(self.ask(request.user("Which word did I ask you to remember?")).await, "lantern")
    }

    fn weather(&self) -> Request<'a> {
        let city = json!({ "type": "string" });
        let schema =
            json!({ "type": "object", "properties": { "city": city }, "required": ["city"] });
        let tool = Tool::new("get_weather", "The weather in a city now", schema);
        self.base.clone().tool(tool.expect("the name is valid")).user(WEATHER)
    }

    async fn tools(&self) -> (Option<Reply>, Verdict) {
        let forced = self.weather().tool_choice(ToolChoice::Required);
        let reply = match self.ask_somehow(forced, &[self.weather()]).await {
            Ok(reply) => reply,
            Err(error) => return (None, refused(error)),
        };
        let Some(call) = reply.tool_calls().next() else {
            return (None, absent("tool call", &reply));
        };
        let shown: String =
            format!("{}({})", call.name, call.arguments).chars().take(100).collect();
        match call.incomplete || call.name != "get_weather" {
            true => (None, Verdict::Lacks(format!("the call cannot be run: {shown}"))),
            false => (Some(reply), Verdict::Works(shown)),
        }
    }

    async fn tool_result(&self, calls: Option<Reply>) -> Verdict {
        let Some(calls) = calls else { return Verdict::Skipped("there was no call to answer") };
        let results = calls
            .tool_calls()
            .map(|call| Block::tool_result(call.id.clone(), [Block::text("Sunny, 23 degrees")]));
        let results = Message::new(Role::User, Vec::from_iter(results));
        continued(self.ask(self.weather().message(calls).message(results)).await, "23")
    }

    async fn reasoning(&self, greeting: &Reply) -> Verdict {
        if let Some(shown) = reasoning_of(greeting) {
            return Verdict::Works(format!("{shown}, unasked"));
        }
        let puzzle = "What is the smallest prime above 1,000 whose digits add up to 20?";
        let with = |effort| self.base.clone().user(puzzle).reasoning_effort(effort);
        match self.ask_somehow(with(Effort::Low), &[with(Effort::new("on"))]).await {
            Ok(reply) => reasoning_of(&reply).map_or(absent("reasoning", &reply), Verdict::Works),
            Err(error) => refused(error),
        }
    }
}

fn usage(reply: &Reply) -> Verdict {
    match reply.usage.filter(|usage| usage.output_tokens > 0) {
        Some(usage) => {
            let cached = usage.cache_read_tokens.map(|tokens| format!(" and {tokens} cached"));
            let (input, output) = (usage.input_tokens, usage.output_tokens);
            Verdict::Works(format!("{input} tokens in{}, {output} out", cached.unwrap_or_default()))
        }
        None => Verdict::Lacks("the reply had no token counts".into()),
    }
}

fn reasoning_of(reply: &Reply) -> Option<String> {
    let tokens = reply.usage.and_then(|usage| usage.reasoning_tokens).filter(|&tokens| tokens > 0);
    match reply.reasoning().trim().chars().count() {
        0 => tokens.map(|tokens| format!("{tokens} hidden tokens")),
        characters => Some(format!("{characters} characters")),
    }
}

/// The endpoint must take back what it sent. Whether the model uses it is only worth a remark.
fn continued(outcome: Result<Reply, Error>, fact: &str) -> Verdict {
    match outcome {
        Ok(reply) if reply.text().to_lowercase().contains(fact) => {
            Verdict::Works("accepted, and the model used it".into())
        }
        Ok(_) => Verdict::Works("accepted, though the model's answer did not use it".into()),
        Err(error) => Verdict::Failed(error),
    }
}

fn absent(what: &str, reply: &Reply) -> Verdict {
    Verdict::Lacks(match reply.finish {
        Some(FinishReason::MaxTokens) => format!("no {what} came within --max-tokens"),
        _ => format!("the reply had no {what}"),
    })
}

fn is_refusal(error: &Error) -> bool {
    matches!(error.code(), ErrorCode::Unsupported | ErrorCode::InvalidRequest)
}

fn refused(error: Error) -> Verdict {
    if is_refusal(&error) { Verdict::Lacks(describe(&error)) } else { Verdict::Failed(error) }
}
