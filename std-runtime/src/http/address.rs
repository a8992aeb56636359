//! Builds a request's URL, and decides which URLs may be trusted with a key.

use std::net::IpAddr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;

use crate::Error;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Reads a base URL. No error quotes it, since a mistyped one may hold a key.
pub(super) fn parse(base_url: &str) -> Result<Url, Error> {
    let url = Url::parse(base_url.trim()).ok().filter(|u| matches!(u.scheme(), "http" | "https"));
    let Some(url) = url else {
        return Err(Error::invalid("the base URL is not a valid http:// or https:// URL"));
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("the base URL holds a credential; give it as a key instead"));
    }
    Ok(url)
}

/// Reads a vendor's own URL, in which `${NAME}` and `${NAME:-default}` are environment variables.
pub(super) fn home(template: &str) -> Result<Url, Error> {
    let url = expand(template, &variable)?;
    if url.contains("://") {
        return parse(&url);
    }
    // A bare host, as `OLLAMA_HOST` often is, takes the rest from the template's default.
    let mut bare = parse(&format!("http://{url}"))?;
    // `http` drops a port of 80, so a scheme with no default tells whether there is one.
    let has_port = Url::parse(&format!("bare://{url}")).is_ok_and(|url| url.port().is_some());
    if let (false, Ok(default)) = (has_port, expand(template, &|_| None)) {
        let _ = bare.set_port(parse(&default)?.port());
    }
    Ok(bare)
}

/// An environment variable, trimmed, unless it is unset or blank.
pub(super) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

fn expand(template: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<String, Error> {
    // The last one is innermost, so a default may name another variable.
    let Some((before, after)) = template.rsplit_once("${") else { return Ok(template.into()) };
    let (reference, after) = after.split_once('}').unwrap_or((after, ""));
    let (name, default) =
        reference.split_once(":-").map_or((reference, None), |(n, d)| (n, Some(d)));
    let Some(value) = variable(name).or(default.map(Into::into)) else {
        return Err(Error::invalid(format!(
            "this route's URL needs {name}: set it, or a base URL"
        )));
    };
    if value.contains(['$', '}']) {
        return Err(Error::invalid(format!("{name} cannot be part of a URL")));
    }
    expand(&format!("{before}{value}{after}"), variable)
}

/// Adds an endpoint's path to `base`, keeping the query of each.
pub(super) fn join(mut base: Url, path: &str, model: &str) -> Result<Url, Error> {
    // However it is encoded, a segment of dots climbs the path.
    if path.contains("{model}") && matches!(model, "." | "..") {
        return Err(Error::invalid(format!("`{model}` cannot name a model")));
    }
    let path = path.replace("{model}", &utf8_percent_encode(model, RESERVED).to_string());
    let (path, query) = path.split_once('?').map_or((&*path, None), |(p, q)| (p, Some(q)));
    base.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    if let Some(query) = query {
        let both = base.query().map_or_else(|| query.into(), |own| format!("{own}&{query}"));
        base.set_query(Some(&both));
    }
    Ok(base)
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Whether a key that was meant for `home` may go to `url`.
pub(super) fn may_follow(home: Option<&Url>, url: &Url) -> bool {
    is_loopback(url) || home.is_some_and(|home| home.origin() == url.origin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_cannot_leave_its_path_segment() {
        let base = || parse("https://a.example/v1/?api-version=1").unwrap();
        let url = join(base(), "/models/{model}:run?alt=sse", "../a b?x#é").unwrap();
        let expected = "/v1/models/..%2Fa%20b%3Fx%23%C3%A9:run?api-version=1&alt=sse";
        assert_eq!(url.as_str(), format!("https://a.example{expected}"));
        assert!(join(base(), "/model/{model}/run", "..").is_err());
    }

    #[test]
    fn variables_have_defaults_that_may_nest() {
        let only_b = |name: &str| (name == "B").then(|| "eu".to_owned());
        assert_eq!(expand("x.${A:-${B:-us}}.${C:-com}", &only_b).unwrap(), "x.eu.com");
        assert!(expand("${A}/v1", &only_b).unwrap_err().to_string().contains("needs A"));
    }

    #[test]
    fn a_key_follows_only_to_its_own_origin_or_loopback() {
        let home = parse("https://a.example/v1").unwrap();
        let follows = |url| may_follow(Some(&home), &parse(url).unwrap());
        for url in ["https://A.example:443/beta", "http://localhost:1", "http://[::1]"] {
            assert!(follows(url), "{url}");
        }
        for url in ["http://a.example", "https://a.example.b.example", "http://localhost.example"] {
            assert!(!follows(url), "{url}");
        }
    }
}
