//! JSON files that a user keeps: versioned, readable only by their owner, and written atomically.

use std::io::{self, Write};
use std::{fs, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

/// Writes `bytes` to a new file beside `path`, ready to be given that name.
pub(crate) fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `version`")]
struct Header {
    version: u32,
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn to_json(version: u32, content: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(&Versioned { version, content });
    json.expect("stored types have only string keys") + "\n"
}

/// Reads the version first, so that a later format is not mistaken for a damaged file.
pub(crate) fn from_json<T: DeserializeOwned>(version: u32, json: &str) -> io::Result<T> {
    let json = json.trim_start_matches('\u{FEFF}');
    match serde_json::from_str::<Header>(json)?.version {
        found if found == version => Ok(serde_json::from_str(json)?),
        found => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("the format has version {found}, and this tokenwire reads version {version}"),
        )),
    }
}

pub(crate) fn load<T: DeserializeOwned>(version: u32, path: &Path) -> io::Result<T> {
    fs::read_to_string(path).and_then(|json| from_json(version, &json)).map_err(naming(path))
}

pub(crate) fn save(version: u32, path: &Path, content: &impl Serialize) -> io::Result<()> {
    // A symbolic link is followed, not replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let staged = stage(&target, to_json(version, content).as_bytes());
    staged.and_then(|file| Ok(file.persist(&target).map(drop)?)).map_err(naming(path))
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
