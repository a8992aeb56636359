//! Reads how long a provider asks us to wait, in milliseconds.

use std::time::SystemTime;

use super::Head;

fn positive(milliseconds: f64) -> Option<u64> {
    (milliseconds > 0.0 && milliseconds.is_finite()).then(|| milliseconds.ceil() as u64)
}

pub(super) fn in_headers(head: &Head) -> Option<u64> {
    let number = |name| head.header(name)?.parse::<f64>().ok();
    let date = |name| httpdate::parse_http_date(head.header(name)?).ok();
    // The server's own date cancels any difference between our clocks.
    let now = || date("date").unwrap_or_else(SystemTime::now);
    let until_date = || Some(date("retry-after")?.duration_since(now()).ok()?.as_secs_f64());
    let seconds = || number("retry-after").or_else(until_date);
    number("retry-after-ms").and_then(positive).or_else(|| positive(seconds()? * 1000.0))
}

/// A delay in a body, as in `"retryDelay": "12.5s"` or `try again in 1m30s`.
pub(super) fn in_words(text: &str) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let cues = ["\"retrydelay\"", "try again in ", "retry in ", "retry after "];
    cues.iter().find_map(|cue| {
        let mut rest = text.split_once(cue)?.1.trim_start_matches([':', '"', ' ']);
        let mut total = 0.0;
        while let Some((milliseconds, after)) = quantity(rest) {
            (total, rest) = (total + milliseconds, after);
        }
        positive(total)
    })
}

/// A number with its unit at the start of `text`, in milliseconds, and what follows.
fn quantity(text: &str) -> Option<(f64, &str)> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let rest = rest.trim_start();
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let scale = match unit {
        "ms" | "millisecond" | "milliseconds" => 1.0,
        "s" | "sec" | "second" | "seconds" => 1e3,
        "m" | "min" | "minute" | "minutes" => 6e4,
        "h" | "hour" | "hours" => 3.6e6,
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * scale, rest.trim_start()))
}
