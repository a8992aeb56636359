use crate::support::*;

#[tokio::test]
async fn a_span_has_the_genai_fields_and_no_prompt() {
    let usage = serde_json::json!({ "id": "r1", "model": "m-2", "choices": [], "usage": {
        "prompt_tokens": 10, "completion_tokens": 4, "prompt_tokens_details": { "cached_tokens": 6 } } });
    let refusal = Response::status(503).send("cannot answer: confidential");
    let server =
        serve([refusal, Response::chat().event(usage).text("confidential").finish()]).await;
    let log = Log::capture();
    let client = server.builder().settings(quick_retry).build().unwrap();
    client.complete(ask().system("confidential").max_tokens(9)).await.unwrap();
    let log = log.text();
    let closed = log.lines().find(|line| line.contains("tokenwire::layers::trace: close")).unwrap();
    for field in [
        "gen_ai.provider.name=\"scripted\"",
        "gen_ai.request.model=\"m\"",
        "gen_ai.request.max_tokens=9",
        "gen_ai.response.model=\"m-2\"",
        "gen_ai.response.id=\"r1\"",
        "gen_ai.response.finish_reasons=\"stop\"",
        "gen_ai.response.time_to_first_chunk=",
        "gen_ai.usage.input_tokens=10",
        "gen_ai.usage.cache_read.input_tokens=6",
        "gen_ai.usage.output_tokens=4",
        "tokenwire.attempts=2",
    ] {
        assert_eq!(closed.matches(field).count(), 1, "{field} in {closed}");
    }
    assert!(!log.contains("confidential"));
}

#[tokio::test]
async fn a_failed_calls_span_has_its_code() {
    let (log, server) = (Log::capture(), serve([Response::status(402)]).await);
    failure(server.client().stream(ask())).await;
    assert!(log.text().contains("error.type=\"QUOTA\""), "{}", log.text());
}
