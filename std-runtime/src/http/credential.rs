//! Finds a request's key, and checks it.

use std::{env, fmt, sync::Arc};

use reqwest::Url;

use super::address;
use crate::{BoxFuture, Error, ErrorCode};

type Lookup = dyn Fn() -> BoxFuture<'static, Result<String, Error>> + Send + Sync;

/// Where a key comes from. It is looked up for each request, so keys can rotate.
#[derive(Clone)]
pub struct Credential {
    pub(super) kind: Kind,
    /// The one URL, besides loopback, that it was named for.
    home: Option<String>,
}

#[derive(Clone)]
pub(super) enum Kind {
    None,
    Env(String),
    Source(Arc<Lookup>),
    #[cfg(feature = "sigv4")]
    Aws(aws_credential_types::provider::SharedCredentialsProvider),
}

impl Credential {
    /// Sends no key.
    pub fn none() -> Self {
        Self { kind: Kind::None, home: None }
    }

    /// The value of an environment variable.
    pub fn env(name: impl Into<String>) -> Self {
        Self { kind: Kind::Env(name.into()), home: None }
    }

    /// A fixed key.
    pub fn key(key: impl Into<String>) -> Self {
        let key = key.into();
        Self::source(move || std::future::ready(Ok(key.clone())))
    }

    /// What an async function gives, such as a token from a vault.
    pub fn source<F>(lookup: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, Error>> + Send + 'static,
    {
        Self { kind: Kind::Source(Arc::new(move || Box::pin(lookup()))), home: None }
    }

    /// Signs with AWS credentials, such as those of `aws-config`'s default chain.
    #[cfg(feature = "sigv4")]
    pub fn aws(source: impl aws_credential_types::provider::ProvideCredentials + 'static) -> Self {
        let source = aws_credential_types::provider::SharedCredentialsProvider::new(source);
        Self { kind: Kind::Aws(source), home: None }
    }

    /// Keeps the key from following a later change of URL.
    pub(crate) fn only_for(self, home: &str) -> Self {
        Self { home: Some(home.into()), ..self }
    }

    pub(super) fn may_go_to(&self, url: &Url) -> bool {
        let follows = |home: &String| address::may_follow(address::home(home).ok().as_ref(), url);
        self.home.as_ref().is_none_or(follows)
    }

    /// The key, trimmed. `None` if this credential is not a key.
    pub(super) async fn lookup(&self) -> Result<Option<String>, Error> {
        match &self.kind {
            Kind::Env(name) => {
                check_variable_name(name)?;
                from_env(name)?.ok_or_else(|| missing(name)).map(Some)
            }
            Kind::Source(lookup) => {
                let empty = || Error::new(ErrorCode::MissingCredential, "the key is empty");
                checked(&lookup().await?, "the key")?.ok_or_else(empty).map(Some)
            }
            _ => Ok(None),
        }
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credential").finish_non_exhaustive()
    }
}

/// Refuses a key that was given in place of its variable's name, which errors would then show.
pub(crate) fn check_variable_name(name: &str) -> Result<(), Error> {
    let has = |class: fn(&u8) -> bool| name.as_bytes().iter().any(class);
    let like_a_key = name.len() >= 32 && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    if name.is_empty() || like_a_key || has(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_') {
        let message = "expected the name of an environment variable, not the key itself";
        return Err(Error::new(ErrorCode::InvalidCredential, message));
    }
    Ok(())
}

pub(super) fn missing(variables: &str) -> Error {
    Error::new(ErrorCode::MissingCredential, format!("there is no key: set {variables}"))
}

/// The key in an environment variable, unless it is unset or blank.
pub(super) fn from_env(name: &str) -> Result<Option<String>, Error> {
    env::var_os(name).map_or(Ok(None), |value| checked(&value.to_string_lossy(), name))
}

fn checked(key: &str, name: &str) -> Result<Option<String>, Error> {
    let key = key.trim_start_matches('\u{feff}').trim();
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        let message = format!("{name} has a space, a control or a non-ASCII character in it");
        return Err(Error::new(ErrorCode::InvalidCredential, message));
    }
    Ok((!key.is_empty()).then(|| key.into()))
}
