use serde_json::json;

use crate::{run, tokenwire};

const BODY: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"<think>é</think>hi\"}}]}\n\n\
    data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";

async fn decode(flags: &[&str], body: &str) -> crate::Ran {
    run(tokenwire(&["decode", "--dialect", "openai-chat"]).args(flags), body).await
}

#[tokio::test]
async fn decode_gives_the_same_block_however_it_reads() {
    for flags in [&[][..], &["--read-size", "1"], &["--scratch", "512"]] {
        let ran = decode(flags, BODY).await;
        let end = ran.lines().into_iter().find(|line| line["type"] == "block-end").unwrap();
        assert_eq!((ran.status, &end["block"]["text"]), (0, &json!("<think>é</think>hi")));
    }
    assert_eq!(decode(&["--think-tags", "split"], BODY).await.lines()[0]["blockType"], "reasoning");
}

#[tokio::test]
async fn a_cut_body_ends_in_a_finish_chunk_and_status_1() {
    let ran = decode(&[], &BODY[..70]).await;
    assert_eq!((ran.status, ran.code()), (1, json!("STREAM_CLOSED")));
}

#[tokio::test]
async fn a_recording_that_fails_gets_its_likely_cause() {
    for (body, cause) in [
        ("\n", "is empty"),
        (&BODY.replace("\n\n", "\n"), "an empty line must end"),
        (&BODY.replace("\n\n", "\n \n"), "an empty line must end"),
        (&BODY.replace("data:", "  data:"), "must start its line"),
        ("{\"message\":{\"content\":\"a\"},\"done\":true}\n", "try --dialect ollama"),
    ] {
        let ran = decode(&[], body).await;
        assert!(ran.status == 1 && ran.err.contains(cause), "{ran:?}");
    }
    let ran = run(&mut tokenwire(&["decode", "--dialect", "anthropic"]), BODY).await;
    assert!(ran.err.contains("try --dialect openai-chat"), "{ran:?}");
    for cut in [20, 70, 90] {
        assert_eq!(decode(&[], &BODY[..cut]).await.err.lines().count(), 1, "a cut is only a cut");
    }
}

#[tokio::test]
async fn wrong_usage_is_status_2_with_nothing_on_stdout() {
    for (arguments, expected) in [
        (&["decode", "--dialect", "antropic"][..], "anthropic"),
        (&["decode", "--dialect", "gemini", "no-such-file"], "no-such-file"),
        (&["bench", "reply.sse"], "provided:\n  --dialect <DIALECT>\n\n"),
        (&["events", "--read-size", "0"], "--read-size"),
        (&["providers", "--config", "no-such-file"], "no-such-file"),
    ] {
        let ran = run(&mut tokenwire(arguments), "").await;
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(expected), "{ran:?}");
    }
}

#[tokio::test]
async fn encode_reads_a_request_as_an_editor_saves_it() {
    let encode =
        async |input: &[u8]| run(&mut tokenwire(&["encode", "-m", "anthropic/m"]), input).await;
    let ran = encode(
        "\u{feff}{\"messages\":\r\n[{\"role\":\"user\",\"content\":\"Hi\"}]}\r\n".as_bytes(),
    )
    .await;
    assert_eq!((&ran.finish()["model"], &ran.finish()["stream"]), (&json!("m"), &json!(true)));
    assert!(encode(b"\xff\xfe{\0}\0").await.err.contains("UTF-8"));
    let ran = encode(br#"{"messages":[],"max_tokens":1}"#).await;
    assert!(ran.status == 1 && ran.err.contains("maxTokens"), "{ran:?}");
}

#[tokio::test]
async fn events_prints_each_dispatched_event() {
    let input = ": ping\nid: 7\nevent: a\ndata: 1\ndata: 2\n\ndata: 3\r\n\r\ndata: cut";
    let ran = run(&mut tokenwire(&["events", "--read-size", "3"]), input).await;
    let first = json!({ "event": "a", "data": "1\n2", "id": "7" });
    assert_eq!(ran.lines(), [first, json!({ "event": "message", "data": "3", "id": "7" })]);
    assert!(ran.err.contains("no blank line"));
}

#[tokio::test]
async fn the_demo_says_that_it_is_scripted_and_answers() {
    let ran = run(&mut tokenwire(&["demo"]), "").await;
    assert!(ran.status == 0 && ran.err.contains("scripted"), "{ran:?}");
    assert!(ran.out.starts_with("get_weather({") && ran.out.contains("No umbrella"), "{ran:?}");
}
