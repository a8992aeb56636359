use tokenwire::testing::{Scripted, Turn};
use tokenwire::{ErrorCode, Provider, Update};

use crate::ask;

#[tokio::test]
async fn a_closure_hears_everything_but_incomplete_calls_and_is_always_told_of_the_end() {
    let turn = Turn::new().reasoning("Hm").text("One two").tool_call("a", "{}").tool_call("b", "{");
    let model = Scripted::new([turn.clone().usage(3, 4), turn.fail(ErrorCode::Server, "down")]);
    for (ending, outcome) in [("None", Ok(4)), ("Some(Server)", Err(ErrorCode::Server))] {
        let mut heard = Vec::new();
        let reply = model.stream(ask().into()).callback(|update| {
            heard.push(match update {
                Update::Text(text) => text.to_owned(),
                Update::Reasoning(text) => format!("({text})"),
                Update::ToolCall(call) => format!("{}()", call.name),
                Update::Done(reason) => format!("{:?}", reason.failure().map(|f| f.code)),
                _ => unreachable!(),
            });
        });
        let tokens = reply.await.map(|reply| reply.usage.unwrap().output_tokens);
        assert_eq!(tokens.map_err(|error| error.code()), outcome);
        assert_eq!(heard, ["(Hm)", "One ", "two", "a()", ending]);
    }
}
