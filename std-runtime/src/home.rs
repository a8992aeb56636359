//! Where a user's own files are kept.

use std::{env, path::PathBuf};

/// The tokenwire home: `$TOKENWIRE_HOME`, or else `.tokenwire` in the user's home directory.
///
/// The directory need not exist. `None` means that the user has no home.
pub fn home() -> Option<PathBuf> {
    match env::var_os("TOKENWIRE_HOME").filter(|path| !path.is_empty()) {
        Some(path) => Some(path.into()),
        // A relative home would let the working directory supply the configuration.
        None => env::home_dir().filter(|home| home.is_absolute()).map(|h| h.join(".tokenwire")),
    }
}

/// Makes a directory and its parents, for their owner only.
#[cfg(any(feature = "disk-cache", feature = "feedback"))]
pub(crate) fn create_private(directory: &std::path::Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)
}
