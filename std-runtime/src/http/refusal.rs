//! Reads what a provider says when it refuses a request.

use serde_json::Value;

use super::{Head, delay};
use crate::{ErrorCode, Failure};

/// The failure that a status other than 2xx stands for. Its message is not yet redacted or cut.
pub(super) fn failure(head: &Head, body: &[u8]) -> Failure<'static> {
    let text = String::from_utf8_lossy(body);
    let json = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok();
    let said = match &json {
        Some(json) => message(json).unwrap_or_else(|| json.to_string()),
        None => title(&text).unwrap_or(&text).split_whitespace().collect::<Vec<_>>().join(" "),
    };
    let status = reqwest::StatusCode::from_u16(head.status);
    let reason = status.ok().and_then(|status| status.canonical_reason()).unwrap_or_default();
    let status_line = format!("HTTP {} {reason}", head.status);
    let message = match (head.status, status_line.trim_end()) {
        (300..400, line) => format!("{line}: redirects are not followed; correct the base URL"),
        (_, line) if said.is_empty() => line.into(),
        (_, line) if json.is_none() => format!("{line}: {said}"),
        _ => said.clone(),
    };
    let kind = head.header("x-amzn-errortype").unwrap_or_default();
    let code = ErrorCode::classify(Some(head.status), &[&text, &said, kind]);
    let mut failure = Failure::new(code, message);
    failure.status = Some(head.status);
    failure.provider_retry_after_ms = delay::in_headers(head).or_else(|| delay::in_words(&text));
    failure
}

/// The sentence meant for people, wherever this vendor keeps it.
fn message(json: &Value) -> Option<String> {
    match json {
        Value::String(text) => match serde_json::from_str(text) {
            // Gateways quote the upstream's whole body.
            Ok(inner @ Value::Object(_)) => message(&inner).or_else(|| Some(text.clone())),
            _ => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        },
        Value::Array(items) => {
            let messages: Vec<_> = items.iter().filter_map(message).collect();
            (!messages.is_empty()).then(|| messages.join("; "))
        }
        Value::Object(fields) => {
            let keys = ["message", "Message", "error", "errors", "detail", "msg", "error_message"];
            let own = keys.iter().find_map(|&key| message(fields.get(key)?))?;
            if let Some(upstream) = json.pointer("/metadata/raw").and_then(message) {
                return Some(format!("{own}: {upstream}"));
            }
            // A validation error is of no use without the field that it is about.
            Some(fields.get("loc").map_or(own.clone(), |field| format!("{own} at {field}")))
        }
        _ => None,
    }
}

fn title(html: &str) -> Option<&str> {
    Some(html.split_once("<title>")?.1.split_once("</title>")?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused(headers: &[(&'static str, &str)], body: &str) -> Failure<'static> {
        let mut head = Head::new(429);
        for (name, value) in headers {
            head.headers.insert(*name, value.parse().unwrap());
        }
        failure(&head, body.as_bytes())
    }

    #[test]
    fn a_delay_is_read_in_every_form() {
        let delay = |headers: &[_], body| refused(headers, body).provider_retry_after_ms;
        assert_eq!(delay(&[("retry-after", "2")], ""), Some(2000));
        assert_eq!(delay(&[("retry-after", "0.25")], ""), Some(250));
        assert_eq!(delay(&[("retry-after", "9"), ("retry-after-ms", "30")], ""), Some(30));
        assert_eq!(delay(&[("retry-after", "1"), ("retry-after-ms", "0")], ""), Some(1000));
        let now = ("date", "Sun, 06 Nov 1994 08:49:37 GMT");
        assert_eq!(delay(&[now, ("retry-after", "Sun, 06 Nov 1994 08:49:42 GMT")], ""), Some(5000));
        assert_eq!(delay(&[], r#"{"details":[{"retryDelay": "12.5s"}]}"#), Some(12_500));
        assert_eq!(delay(&[], "Please try again in 1m30.5s. Thanks"), Some(90_500));
        assert_eq!(delay(&[], "Please retry after 6 seconds"), Some(6000));
        for nonsense in ["-1", "NaN", "inf", "soon", "Sun, 06 Nov 1994 08:49:42 GMT"] {
            assert_eq!(delay(&[("retry-after", nonsense)], "try again in a while"), None);
        }
    }

    #[test]
    fn the_message_is_the_providers_own_sentence() {
        for (body, expected) in [
            (r#"{"error":{"message":"no","type":"x"}}"#, "no"),
            (r#"[{"error":"no"}]"#, "no"),
            (r#"{"error":{"message":"a","metadata":{"raw":"{\"msg\":\"b\"}"}}}"#, "a: b"),
            (r#"{"detail":[{"loc":["tools",0],"msg":"no"}]}"#, r#"no at ["tools",0]"#),
            (r#"{"code": 7}"#, r#"{"code":7}"#),
            ("<html><title>Slow\n down</title>", "HTTP 429 Too Many Requests: Slow down"),
            ("", "HTTP 429 Too Many Requests"),
        ] {
            assert_eq!(refused(&[], body).message, expected);
        }
    }
}
