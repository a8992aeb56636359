//! Applies a TOML file to a client's builder.

mod file;

use std::{fmt::Display, fs, io, ops::Range, path::Path};

use reqwest::header::{HeaderName, HeaderValue};
use toml::Spanned;

use self::file::File;
use super::ClientBuilder;
use crate::{Credential, Error, Json, Route, RouteName};

/// What is wrong, and at which bytes of the file.
struct Mistake(Range<usize>, String);

fn mistake<T>(at: &Spanned<T>, message: impl Display) -> Mistake {
    Mistake(at.span(), message.to_string())
}

fn refused<T>(at: &Spanned<T>) -> impl FnOnce(Error) -> Mistake {
    move |error| mistake(at, &error.failure().message)
}

impl ClientBuilder {
    /// Applies `config.toml` in the [home](crate::home()), if there is one.
    ///
    /// # Errors
    /// As for [`config_file`](Self::config_file).
    pub fn home_config(self) -> Result<Self, Error> {
        let Some(path) = crate::home().map(|home| home.join("config.toml")) else {
            return Ok(self);
        };
        match fs::metadata(&path).map_err(|error| error.kind()) {
            Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(self),
            _ => self.config_file(path),
        }
    }

    /// Applies a configuration file.
    ///
    /// # Errors
    /// `INVALID_REQUEST`, with the file and the line of the mistake.
    pub fn config_file(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, name) = (path.as_ref(), path.as_ref().display());
        let text = fs::read_to_string(path).map_err(|error| {
            Error::invalid(format!("cannot read {name}: {error}")).with_source(error)
        })?;
        // The parser's own rendering quotes the line, which may hold a key that was put there.
        let file = toml::from_str(&text)
            .map_err(|error| Mistake(error.span().unwrap_or(0..0), error.message().into()));
        let directory = path.parent().unwrap_or(Path::new(""));
        file.and_then(|file| self.apply(file, directory)).map_err(|Mistake(span, message)| {
            let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            Error::invalid(format!("{name}, line {line}: {message}"))
        })
    }

    fn apply(mut self, file: File, directory: &Path) -> Result<Self, Mistake> {
        if let Some(version) = file.version.filter(|version| *version.get_ref() != 1) {
            return Err(mistake(&version, "this release reads only version 1"));
        }
        self = self.settings(|settings| {
            file.retry.apply(settings);
            file.timeouts.apply(settings);
            file.decode.apply(settings);
            file.attachments.apply(settings);
        });
        if let Some(rest) = file.rest {
            self = self.rest_after(rest.after_failures, rest.period.into());
        }
        if let Some(cache) = &file.cache {
            self = self.apply_cache(cache.get_ref(), directory).map_err(refused(cache))?;
        }
        // Every route starts from what was there before the file, so their order does not matter.
        let (mut routes, mut fallbacks) = (Vec::new(), Vec::new());
        for (name, mut section) in file.routes {
            RouteName::new(name.get_ref()).map_err(|error| mistake(&name, error))?;
            let base = match &section.extends {
                Some(base) => self.get_route(base.get_ref()).map_err(refused(base))?,
                None => self.get_route(name.get_ref()).map_err(|_| {
                    mistake(&name, "a new route needs `extends`, such as \"openai-chat\"")
                })?,
            };
            fallbacks.push((name.get_ref().clone(), std::mem::take(&mut section.fallback)));
            routes.push(route(base.name(name.into_inner()), section)?);
        }
        self = routes.into_iter().fold(self, Self::route);
        for (name, targets) in fallbacks.into_iter().filter(|(_, targets)| !targets.is_empty()) {
            for target in &targets {
                let route = target.get_ref().split('/').next().unwrap_or_default();
                drop(self.get_route(route).map_err(refused(target))?);
            }
            self = self.fallback(&name, targets.into_iter().map(Spanned::into_inner));
        }
        Ok(self)
    }

    #[cfg(not(feature = "cache"))]
    fn apply_cache(self, _: &file::Cache, _: &Path) -> Result<Self, Error> {
        Err(Error::invalid("this program was built without a response cache"))
    }

    #[cfg(feature = "cache")]
    #[allow(unused_variables, unreachable_code, reason = "each store is a feature")]
    fn apply_cache(self, section: &file::Cache, directory: &Path) -> Result<Self, Error> {
        use file::Store;

        let file::Cache { store, dir, url, url_env, max_bytes, .. } = section;
        let max_bytes = *max_bytes;
        let mut cache: crate::Cache = match (store, dir, url, url_env) {
            #[cfg(feature = "memory-cache")]
            (Store::Memory, None, None, None) => {
                crate::Cache::memory(max_bytes.unwrap_or(64 << 20))
            }
            #[cfg(feature = "disk-cache")]
            (Store::Disk, dir, None, None) => {
                let dir = directory.join(dir.as_deref().unwrap_or(Path::new("cache")));
                crate::Cache::disk(dir, max_bytes.unwrap_or(1 << 30))
            }
            #[cfg(feature = "redis-cache")]
            (Store::Redis, None, Some(url), None) if max_bytes.is_none() => {
                if url.contains('@') || url.contains("pass=") {
                    return Err(Error::invalid("`url` holds a credential; use `url_env`"));
                }
                crate::Cache::redis(url)?
            }
            #[cfg(feature = "redis-cache")]
            (Store::Redis, None, None, Some(name)) if max_bytes.is_none() => {
                let unset = |_| Error::invalid("the variable that `url_env` names is not set");
                crate::Cache::redis(std::env::var(name).map_err(unset)?.trim())?
            }
            (store, ..) => {
                return Err(Error::invalid(match store {
                    Store::Memory => {
                        "this store needs the `memory-cache` feature, and takes no `dir` or URL"
                    }
                    Store::Disk => "this store needs the `disk-cache` feature, and takes no URL",
                    Store::Redis => {
                        "this store needs the `redis-cache` feature and one of `url` and `url_env`, and takes no `dir` or `max_bytes`"
                    }
                }));
            }
        };
        if let Some(age) = section.max_age {
            cache = cache.max_age(age.into());
        }
        if let Some(bytes) = section.max_entry_bytes {
            cache = cache.max_entry_bytes(bytes);
        }
        Ok(self.cache(cache.any_temperature(section.any_temperature)))
    }
}

fn route(mut route: Route, section: file::Route) -> Result<Route, Mistake> {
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
