//! An agent with one tool, and its events as they happen.

mod support;

use tokenwire::{Agent, AgentEvent, Chunk, Request, Tools, testing::Response};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {
    /// The city's name in English.
    city: String,
}

async fn get_weather(Place { city }: Place) -> Result<&'static str, String> {
    match city.as_str() {
        "Paris" => Ok("Sunny, 23 degrees"),
        _ => Err(format!("there is no weather station in {city}")),
    }
}

#[tokio::main]
async fn main() -> support::Outcome {
    let (builder, model, _server) = support::connect([
        Response::chat().tool_call("call_1", "get_weather", r#"{"city":"Paris"}"#).finish(),
        Response::chat().text("It is sunny in Paris, ").text("at 23 degrees.").finish(),
    ])
    .await?;
    let tools = Tools::new().tool("get_weather", "The weather in a city now", get_weather)?;
    let agent = Agent::new(builder.build()?, tools).max_steps(5);

    let mut run = agent.run(Request::new(model).user("What is the weather in Paris?"));
    while let Some(event) = run.next().await {
        match event? {
            AgentEvent::Chunk(Chunk::TextDelta { text, .. }) => print!("{text}"),
            AgentEvent::ToolResult { call, result } => {
                let outcome = if result.is_error { "failed" } else { "ran" };
                println!("[{}({}) {outcome}]", call.name, call.arguments);
            }
            _ => {}
        }
    }
    println!("\n[{} messages]", run.messages().len());
    Ok(())
}
