use crate::support::*;

fn model(text: &str) -> Scripted {
    Scripted::new(vec![Turn::new().text(text); 3])
}

#[tokio::test]
async fn one_provider_serves_several_routes_or_none_of_them() {
    let registry = Registry::default();
    registry.register(&["a", "b"], model("one")).unwrap();
    let refused = |routes| registry.register(routes, model("two")).unwrap_err().code();
    assert_eq!(refused(&["c", "b"]), ErrorCode::DuplicateAdapter);
    assert_eq!(refused(&["c", "c"]), ErrorCode::DuplicateAdapter);
    assert_eq!(refused(&["c", "d/e"]), ErrorCode::InvalidRequest);
    assert_eq!(registry.routes(), ["a", "b"]);
    assert_eq!(registry.stream(ask().target("b/m").into()).reply().await.unwrap().text(), "one");
}

#[tokio::test]
async fn an_unknown_route_is_told_the_nearest() {
    let client = Wire::default().client(Client::builder());
    let error = failure(client.stream(ask().target("antropic/m"))).await;
    assert_eq!(error.code(), ErrorCode::NoAdapter);
    assert!(error.to_string().contains("nearest are anthropic,"), "{error}");
    let error = failure(client.stream(ask().target("gpt-5"))).await;
    assert!(error.to_string().contains("ROUTE/MODEL"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_running_call_keeps_its_provider_through_retries() {
    let client = Client::builder().build().unwrap();
    let old = Scripted::new([Turn::new().fail(ErrorCode::Server, "busy"), Turn::new().text("old")]);
    client.registry().register(&["scripted"], old).unwrap();
    let before = client.stream(ask());
    client.registry().replace(&["scripted"], model("new")).unwrap();
    let after = client.stream(ask());
    client.registry().remove("scripted").unwrap();
    assert_eq!(before.reply().await.unwrap().text(), "old");
    assert_eq!(after.reply().await.unwrap().text(), "new");
    assert_eq!(failure(client.stream(ask())).await.code(), ErrorCode::NoAdapter);
}

#[test]
fn a_frozen_registry_refuses_every_change() {
    let registry = Registry::default();
    registry.register(&["a"], model("")).unwrap();
    registry.freeze();
    assert!(registry.register(&["b"], model("")).is_err());
    assert!(registry.replace(&["a"], model("")).is_err() && registry.remove("a").is_err());
    assert_eq!(registry.routes(), ["a"]);
}
