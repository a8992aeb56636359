//! Applies a TOML file to a client's builder.

mod cache;
mod file;
mod route;

use std::{fmt::Display, fs, io, ops::Range, path::Path};

use toml::Spanned;

use self::file::{File, Header};
use super::ClientBuilder;
use crate::{Error, RouteName};

/// What is wrong, and at which bytes of the file.
struct Mistake(Range<usize>, String);

fn mistake<T>(at: &Spanned<T>, message: impl Display) -> Mistake {
    Mistake(at.span(), message.to_string())
}

fn refused<T>(at: &Spanned<T>) -> impl FnOnce(Error) -> Mistake {
    move |error| mistake(at, &error.failure().message)
}

fn parse(text: &str) -> Result<File, Mistake> {
    // The parser's own rendering quotes the line, which may hold a key that was put there.
    let unquoted =
        |error: toml::de::Error| Mistake(error.span().unwrap_or(0..0), error.message().into());
    let Header { version } = toml::from_str(text).map_err(unquoted)?;
    match version.filter(|version| *version.get_ref() != 1) {
        Some(version) => Err(mistake(&version, "this release reads only version 1")),
        None => toml::from_str(text).map_err(unquoted),
    }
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
        let directory = path.parent().unwrap_or(Path::new(""));
        parse(&text).and_then(|file| self.apply(file, directory)).map_err(
            |Mistake(span, message)| {
                let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
                Error::invalid(format!("{name}, line {line}: {message}"))
            },
        )
    }

    fn apply(mut self, file: File, directory: &Path) -> Result<Self, Mistake> {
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
            routes.push(route::apply(base.name(name.into_inner()), section)?);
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
}
