use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, sign};
use aws_sigv4::sign::v4::SigningParams;

use crate::support::*;

#[tokio::test]
async fn the_signature_covers_the_request_as_it_is_sent() {
    let credentials =
        Credentials::new("AKIDEXAMPLE", "secret-key", Some("session".into()), None, "");
    let route = Route::new(adapters::Bedrock).credential(Credential::aws(credentials.clone()));
    let route = route.base_url("https://bedrock-runtime.eu-west-3.amazonaws.com");
    let provider = Wire::default().client(Client::builder()).provider(route);
    let before = SystemTime::now();
    let call = ask().target("bedrock/arn:aws:x/y").into();
    let Prepared { url, headers, body, .. } = provider.prepare(&call).await.unwrap();
    assert_eq!(url.path(), "/model/arn%3Aaws%3Ax%2Fy/converse-stream");
    assert_eq!(headers["x-amz-security-token"], "session");

    // What the service would work out, for each second in which the request may have been signed.
    let identity = credentials.into();
    let expected = (0..=before.elapsed().unwrap().as_secs() + 1).map(|seconds| {
        let params =
            SigningParams::builder().identity(&identity).region("eu-west-3").name("bedrock");
        let params =
            params.time(before + Duration::from_secs(seconds)).settings(Default::default());
        let signed = [("content-type", "application/json")].into_iter();
        let request =
            SignableRequest::new("POST", url.as_str(), signed, SignableBody::Bytes(&body));
        sign(request.unwrap(), &params.build().unwrap().into()).unwrap().into_parts().1
    });
    let authorization = headers["authorization"].to_str().unwrap();
    assert!(authorization.contains("/eu-west-3/bedrock/aws4_request"));
    assert_eq!(expected.filter(|signature| authorization.ends_with(signature)).count(), 1);
}

#[tokio::test]
async fn a_cached_reply_outlasts_its_signature_but_not_its_credentials() {
    let reply = r#"{"output":{"message":{"content":[{"text":"Hi"}]}},"stopReason":"end_turn"}"#;
    let (server, cache) =
        (serve([Response::status(200).send(reply)]).await, Cache::memory(1 << 20));
    let hits = async |secret| {
        let credential = Credential::aws(Credentials::new("AKIDEXAMPLE", secret, None, None, ""));
        let route = Route::new(adapters::Bedrock).name("scripted");
        let route = route.base_url(server.url()).credential(credential);
        let client = Client::builder().route(route).cache(cache.clone()).build().unwrap();
        is_hit(&client, exact()).await
    };
    assert!(!hits("first").await);
    // A signature has the time in it, to the second.
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(hits("first").await && !hits("second").await);
}
