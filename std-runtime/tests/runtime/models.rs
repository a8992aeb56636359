use serde_json::json;

use crate::support::*;

async fn list(
    route: &str,
    pages: impl IntoIterator<Item = Response>,
) -> (Result<Vec<String>, Error>, Vec<String>) {
    let server = serve(pages).await;
    let route = Client::builder().get_route(route).unwrap().name("scripted");
    let route = route.base_url(format!("{}/v1", server.url())).credential(Credential::none());
    let client = Client::builder().route(route).settings(quick_retry).build().unwrap();
    let models = soon(client.models("scripted")).await;
    (models, server.requests().iter().map(|r| format!("{} {}", r.method, r.path)).collect())
}

fn page(body: serde_json::Value) -> Response {
    Response::status(200).send(body.to_string())
}

#[tokio::test]
async fn pages_are_followed_until_the_flag_says_to_stop() {
    let of = |id, more| page(json!({ "data": [{ "id": id }], "last_id": id, "has_more": more }));
    let (models, asked) =
        list("anthropic", [Response::status(503), of("b&c", true), of("a", false)]).await;
    assert_eq!(models.unwrap(), ["a", "b&c"]);
    assert!(
        asked[0].starts_with("GET /v1/models") && asked[2].ends_with("after_id=b%26c"),
        "{asked:?}"
    );
}

#[tokio::test]
async fn a_list_ends_with_its_cursor_and_loses_its_prefix() {
    let first = page(json!({ "models": [{ "name": "models/a" }], "nextPageToken": "t" }));
    let (models, _) =
        list("gemini", [first, page(json!({ "models": [{ "name": "models/b" }] }))]).await;
    assert_eq!(models.unwrap(), ["a", "b"]);
    assert_eq!(list("together", [page(json!([{ "id": "x" }]))]).await.0.unwrap(), ["x"]);
}

#[tokio::test]
async fn a_bad_or_endless_list_is_an_error() {
    for bad in [
        page(json!({ "models": [], "nextPageToken": "same" })),
        page(json!({ "models": [{ "id": "a" }] })),
        page(json!({ "error": "no" })),
        Response::status(200).send("<html>"),
    ] {
        assert_eq!(list("gemini", [bad]).await.0.unwrap_err().code(), ErrorCode::MalformedResponse);
    }
}
