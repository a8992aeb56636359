//! A `[routes.NAME]` table.

use reqwest::header::{HeaderName, HeaderValue};
use toml::Spanned;

use super::{Mistake, file, mistake, refused};
use crate::{Credential, Json, Route};

pub(super) fn apply(mut route: Route, section: file::Route) -> Result<Route, Mistake> {
    if let Some(url) = &section.base_url {
        route = route.base_url(url.get_ref());
        let parsed = route.url().map_err(refused(url))?;
        if parsed.query_pairs().any(|(name, _)| is_secret(&name)) {
            return Err(mistake(url, "the URL holds a credential; use `key_env`"));
        }
    }
    let home = route.base_url.clone().unwrap_or(route.adapter().endpoint().base_url.into());
    let variable = |name: &Spanned<String>| {
        crate::http::check_variable_name(name.get_ref()).map_err(refused(name))?;
        Ok(Credential::env(name.get_ref()).only_for(&home))
    };
    let header = |name: &Spanned<String>| match HeaderName::try_from(name.get_ref()) {
        Ok(_) => Ok(name.get_ref().clone()),
        Err(error) => Err(mistake(name, error)),
    };
    if let Some(name) = &section.key_env {
        route = route.credential(variable(name)?);
    }
    if let Some(name) = &section.key_header {
        route = route.key_header(header(name)?);
    }
    for (name, value) in section.headers {
        if is_secret(name.get_ref()) {
            return Err(mistake(
                &name,
                "this header is a credential; use `key_env` or `headers_env`",
            ));
        }
        HeaderValue::try_from(&value).map_err(|error| mistake(&name, error))?;
        route = route.header(header(&name)?, value);
    }
    for (name, value) in &section.headers_env {
        route = route.secret_header(header(name)?, variable(value)?);
    }
    let mut fields = section.extra;
    fields.extend(section.remove.into_iter().map(|name| (name, serde_json::Value::Null)));
    if !fields.is_empty() {
        route = route.extra(Json::from(serde_json::Value::Object(fields)));
    }
    #[cfg(feature = "cache")]
    if let Some(cached) = section.cache {
        route = route.cached(cached);
    }
    if let Some(connect) = &section.timeouts.connect {
        return Err(mistake(connect, "routes share connections: set this in the top `[timeouts]`"));
    }
    Ok(route.settings(move |settings| {
        section.retry.apply(settings);
        section.timeouts.apply(settings);
        section.decode.apply(settings);
    }))
}

/// Whether a header or a query parameter of this name carries a credential.
fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let endings = ["authorization", "-auth", "apikey", "api-key", "api_key", "token", "secret"];
    matches!(&*name, "key" | "cookie" | "password") || endings.iter().any(|end| name.ends_with(end))
}
