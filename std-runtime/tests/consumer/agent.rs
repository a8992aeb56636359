use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokenwire::testing::{Scripted, Turn};
use tokenwire::*;
use tokio::time::{Instant, sleep};

use crate::ask;

#[derive(Deserialize, JsonSchema)]
struct Wait {
    /// How long.
    seconds: u64,
}

async fn wait(Wait { seconds }: Wait) -> Result<String, &'static str> {
    assert_ne!(seconds, 13, "a secret");
    sleep(Duration::from_secs(seconds)).await;
    if seconds == 0 { Err("too short") } else { Ok(format!("waited {seconds}")) }
}

fn waiter(turns: impl IntoIterator<Item = Turn>) -> (Agent, Scripted) {
    let model = Scripted::new(turns);
    (Agent::new(model.clone(), Tools::new().tool("wait", "Waits", wait).unwrap()), model)
}

fn waits(seconds: &[u64]) -> Turn {
    let call =
        |turn: Turn, seconds| turn.tool_call("wait", &format!(r#"{{"seconds": {seconds}}}"#));
    seconds.iter().fold(Turn::new(), call)
}

/// The results that end `history`, after checking that they pair with the calls before them.
fn results(history: &[Message<'_>]) -> Vec<(bool, String)> {
    let [.., calls, results] = history else { panic!("{history:?}") };
    let calls = Vec::from_iter(calls.content.iter().filter(|b| matches!(b, Block::ToolCall(_))));
    assert_eq!((calls.len(), results.role), (results.content.len(), Role::User));
    let read = calls.into_iter().zip(&results.content).map(|pair| {
        let (Block::ToolCall(call), Block::ToolResult(result)) = pair else { panic!("{pair:?}") };
        let [Block::Text { text, .. }] = &*result.content else { panic!("{result:?}") };
        assert_eq!(call.id, result.tool_call_id);
        (result.is_error, text.to_string())
    });
    read.collect()
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_run_concurrently_and_are_answered_in_order() {
    for (width, seconds) in [(16, 5), (1, 8)] {
        let turns = [waits(&[5, 3]).usage(10, 2), Turn::new().text("All done").usage(20, 3)];
        let (agent, model) = waiter(turns);
        let (mut run, start) = (agent.max_parallel_calls(width).run(ask()), Instant::now());
        assert_eq!(run.reply().await.unwrap().text(), "All done");
        assert_eq!(start.elapsed().as_secs(), seconds);
        let expected = [(false, "waited 5".into()), (false, "waited 3".into())];
        assert_eq!(results(&model.requests()[1].messages), expected);
        assert_eq!(run.messages().last(), Some(&Message::assistant("All done")));
        assert_eq!(run.usage().map(|u| (u.input_tokens, u.output_tokens)), Some((30, 5)));
    }
}

#[tokio::test(start_paused = true)]
async fn events_stream_as_they_happen() {
    let (agent, _) = waiter([waits(&[5, 3]), Turn::new().text("All done")]);
    let (mut run, mut seen) = (agent.run(ask()), Vec::new());
    while let Some(event) = run.next().await {
        match event.unwrap() {
            AgentEvent::Chunk(Chunk::TextDelta { text, .. }) => seen.push(text),
            AgentEvent::ToolResult { call, .. } => seen.push(call.id),
            _ => {}
        }
    }
    assert_eq!(seen, ["call_1_1", "call_1_0", "All ", "done"]);
}

#[tokio::test(start_paused = true)]
async fn every_kind_of_failed_call_goes_back_to_the_model() {
    let turn = waits(&[0, 13])
        .tool_call("wait", r#"{"minutes": 1}"#)
        .tool_call("sleep", "{}")
        .tool_call("wait", r#"{"seconds": 1"#);
    let (agent, model) = waiter([turn, Turn::new().text("Sorry")]);
    assert_eq!(agent.run(ask()).reply().await.unwrap().text(), "Sorry");
    let results = results(&model.requests()[1].messages);
    let causes = ["too short", "crashed", "missing field `seconds`", r#"only ["wait"]"#, "not run"];
    for ((is_error, text), cause) in results.iter().zip(causes) {
        assert!(*is_error && text.contains(cause) && !text.contains("secret"), "{text}");
    }
}

#[tokio::test]
async fn no_call_runs_if_it_is_incomplete_or_its_reply_failed_or_was_aborted() {
    let runs = Arc::new(AtomicU32::new(0));
    let counter = runs.clone();
    let count = move |_: Wait| std::future::ready(Ok::<_, String>(counter.fetch_add(1, SeqCst)));
    let tools = Tools::new().tool("wait", "", count).unwrap();

    let arguments = r#"{"seconds": 1}"#.into();
    let mut call =
        ToolCall { id: "1".into(), name: "wait".into(), arguments, incomplete: true, replay: None };
    assert!(tools.call(&call).await.is_error);

    let model = Scripted::new([waits(&[1]).fail(ErrorCode::StreamClosed, "cut"), waits(&[1])]);
    let agent = Agent::new(model, tools);
    let mut run = agent.run(ask());
    assert_eq!(run.reply().await.unwrap_err().code(), ErrorCode::StreamClosed);
    assert_eq!(run.messages(), &*ask().messages);

    let mut run = agent.run(ask());
    while !matches!(run.next().await.unwrap(), Ok(AgentEvent::Chunk(Chunk::Finish { .. }))) {}
    run.abort();
    assert_eq!(run.reply().await.unwrap_err().code(), ErrorCode::Aborted);
    assert_eq!(runs.load(SeqCst), 0);

    call.incomplete = false;
    assert_eq!(*agent.tools().call(&call).await.content, [Block::text("0")]);
}

#[tokio::test(start_paused = true)]
async fn the_step_limit_ends_a_run_that_can_be_resumed() {
    let (agent, model) = waiter([waits(&[1]), waits(&[2]), Turn::new().text("Done")]);
    let agent = agent.max_steps(2);
    let mut run = agent.run(ask().tool_choice(ToolChoice::Required));
    assert_eq!(run.reply().await.unwrap_err().code(), ErrorCode::LimitExceeded);
    assert_eq!(results(run.messages()), [(false, "waited 2".into())]);
    let choices = Vec::from_iter(model.requests().into_iter().map(|request| request.tool_choice));
    assert_eq!(choices, [Some(ToolChoice::Required), None]);
    assert_eq!(agent.run(ask().messages(run.messages())).reply().await.unwrap().text(), "Done");
}

#[tokio::test]
async fn the_overflow_hook_shortens_the_history_until_it_gives_up() {
    let overflow = || Turn::new().fail(ErrorCode::ContextWindowExceeded, "too long");
    let long = || ask().message(Message::assistant("Gone")).user("Again");
    let keep_last = |mut history: Vec<_>| async move { Some(history.split_off(history.len() - 1)) };

    let (agent, model) = waiter([overflow(), Turn::new().text("Fits")]);
    let mut run = agent.on_overflow(keep_last).run(long());
    assert_eq!(run.next().await.unwrap().unwrap(), AgentEvent::Shortened);
    assert_eq!(run.reply().await.unwrap().text(), "Fits");
    assert_eq!(*model.requests()[1].messages, [Message::user("Again")]);

    let (agent, model) = waiter([overflow(), overflow(), overflow()]);
    let error = agent.on_overflow(keep_last).run(long()).reply().await.unwrap_err();
    assert_eq!((error.code(), model.requests().len()), (ErrorCode::ContextWindowExceeded, 2));
}

#[tokio::test(start_paused = true)]
async fn cancelling_leaves_a_valid_history() {
    let cancelled = async |turn| {
        let token = CancellationToken::new();
        let mut run = waiter([turn]).0.run(ask()).cancel_on(token.clone());
        let cancel = async { (sleep(Duration::from_secs(10)).await, token.cancel()) };
        assert_eq!(tokio::join!(run.reply(), cancel).0.unwrap_err().code(), ErrorCode::Aborted);
        run.messages().to_vec()
    };
    let during_tools = results(&cancelled(waits(&[60, 1])).await);
    assert!(during_tools[0].0 && during_tools[0].1.contains("stopped before"));
    assert_eq!(during_tools[1], (false, "waited 1".into()));

    let turn = Turn::new().reasoning("Hm").text("Let me see").tool_call("wait", "{}").stall();
    assert_eq!(cancelled(turn).await, [Message::user("Go"), Message::assistant("Let me see")]);
}

#[tokio::test]
async fn an_mcp_call_reaches_the_tool_that_its_server_listed() {
    let mut tools = Tools::new();
    for (server, name) in [("a__b", "c"), ("a", "b__c"), ("srv", "admin.reset")] {
        let (server, name, input_schema) = (server.into(), name.into(), Json::new("{}").unwrap());
        let tool = McpTool { server, name, description: String::new(), input_schema };
        let echo = |tool: Arc<McpTool>, arguments: serde_json::Map<_, _>| async move {
            let text = format!("{} {} {}", tool.server, tool.name, arguments["n"]);
            Ok::<_, String>(vec![Block::text(text)])
        };
        tools = tools.mcp(tool, echo).unwrap();
    }
    assert_eq!(tools.origin("mcp__srv__admin_reset_3b185f786768").unwrap().name, "admin.reset");
    let call = |turn: Turn, tool: &Tool| turn.tool_call(&tool.name, r#"{"n": 1}"#);
    let model = Scripted::new([tools.definitions().iter().fold(Turn::new(), call)]);
    let mut run = Agent::new(model, tools).max_steps(1).run(ask());
    run.reply().await.unwrap_err();
    let texts = Vec::from_iter(results(run.messages()).into_iter().map(|(_, text)| text));
    assert_eq!(texts, ["a__b c 1", "a b__c 1", "srv admin.reset 1"]);
}

#[tokio::test]
async fn a_tool_that_could_not_be_called_is_refused_at_once() {
    let tools = || Tools::new().tool("wait", "Waits", wait).unwrap();
    let refusal = |tools: Result<Tools, Error>| tools.unwrap_err().to_string();
    assert!(refusal(tools().tool("wait", "", wait)).contains("two tools named `wait`"));
    assert!(refusal(tools().tool("wait up", "", wait)).contains("' ' at character 5"));
    let scalar = |n: u8| async move { Ok::<_, String>(n) };
    assert!(refusal(tools().tool("scalar", "", scalar)).contains("must be a struct"));

    let definitions = tools().definitions();
    assert!(definitions[0].parameters.as_str().contains(r#""description":"How long.""#));
    let error = waiter([]).0.run(ask().tools(definitions)).reply().await.unwrap_err();
    assert!(error.to_string().contains("add it to the agent's `Tools`"), "{error}");
}
