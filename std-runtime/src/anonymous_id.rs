//! A random id that tells one installation's feedback from another's.

use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, fmt, fs, io, sync::Mutex};

use uuid::Uuid;

use crate::{home, lock, stored::stage};

const FILE: &str = ".anonymous-user-id";

/// The ids of homes that cannot be written, which last as long as the process.
static UNSAVED: Mutex<BTreeMap<Option<PathBuf>, Uuid>> = Mutex::new(BTreeMap::new());

/// A random UUID, kept in `.anonymous-user-id` in the tokenwire [`home()`].
///
/// It is derived from nothing about the machine or its user, is made when first asked for, and is
/// never sent to a provider by tokenwire. Deleting the file gives a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnonymousId(Uuid);

impl AnonymousId {
    /// The id of this installation. If it cannot be saved, it lasts as long as the process.
    pub fn get() -> Self {
        home().map_or_else(|| Self::unsaved(None), Self::in_directory)
    }

    /// The id that is kept in `directory`, for an application that has a home of its own.
    pub fn in_directory(directory: impl AsRef<Path>) -> Self {
        let directory = directory.as_ref();
        let kept = read(&directory.join(FILE)).map_or_else(|| create(directory), Ok);
        kept.map(Self).unwrap_or_else(|error| {
            tracing::debug!(%error, "the anonymous id cannot be saved");
            Self::unsaved(Some(directory.into()))
        })
    }

    fn unsaved(directory: Option<PathBuf>) -> Self {
        Self(*lock(&UNSAVED).entry(directory).or_insert_with(Uuid::new_v4))
    }
}

fn read(path: &Path) -> Option<Uuid> {
    fs::read_to_string(path).ok()?.trim_start_matches('\u{FEFF}').trim().parse().ok()
}

/// Makes the file, or replaces a damaged one.
///
/// Racing processes first settle on one claim, which only one of them can create, and then each
/// writes the claimed id. A claim is removed only once the file is valid, so whoever makes a later
/// claim finds the file and drops that claim.
fn create(directory: &Path) -> io::Result<Uuid> {
    let (path, claim) = (directory.join(FILE), directory.join(format!("{FILE}.claim")));
    let line = |id: Uuid| stage(&path, format!("{id}\n").as_bytes());
    home::create_private(directory)?;

    let own = Uuid::new_v4();
    // Failing here is losing the race.
    let _ = line(own)?.persist_noclobber(&claim);
    let claimed = read(&claim).unwrap_or(own);
    let id = match read(&path) {
        Some(id) => id,
        None => line(claimed)?.persist(&path).map(|_| claimed)?,
    };
    let _ = fs::remove_file(claim);
    Ok(id)
}

impl fmt::Display for AnonymousId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
