//! Keeps each entry in a file, which appears whole or not at all.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::task::spawn_blocking;

use super::{Cache, Store};
use crate::{BoxFuture, home::create_private};

/// Only files that are named so are ever removed, since the directory may hold others.
const ENTRY_SUFFIX: &str = ".tokenwire";
const TEMPORARY_PREFIX: &str = ".tokenwire-partial-";

/// After this long, a temporary file was left by a process that died.
const ABANDONED: Duration = Duration::from_hours(1);

impl Cache {
    /// A cache in a directory that processes may share. Only the owner can read its files, and
    /// the oldest are removed to keep them within `max_bytes`.
    pub fn disk(directory: impl Into<PathBuf>, max_bytes: u64) -> Self {
        let allowance = AtomicU64::new(0);
        Self::new(Disk(Arc::new(Directory { path: directory.into(), max_bytes, allowance })))
    }
}

struct Disk(Arc<Directory>);

struct Directory {
    path: PathBuf,
    max_bytes: u64,
    /// How much may be written before the next sweep, which reads the whole directory.
    allowance: AtomicU64,
}

impl Store for Disk {
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, io::Result<Option<Bytes>>> {
        let file = self.0.file(key);
        Box::pin(async {
            match spawn_blocking(|| fs::read(file)).await? {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                read => Ok(Some(read?.into())),
            }
        })
    }

    fn put<'a>(
        &'a self,
        key: &'a str,
        entry: Bytes,
        age: Duration,
    ) -> BoxFuture<'a, io::Result<()>> {
        let (directory, file) = (self.0.clone(), self.0.file(key));
        Box::pin(async move { spawn_blocking(move || directory.write(file, &entry, age)).await? })
    }
}

impl Directory {
    fn file(&self, key: &str) -> PathBuf {
        self.path.join(format!("{key}{ENTRY_SUFFIX}"))
    }

    fn write(&self, file: PathBuf, entry: &[u8], max_age: Duration) -> io::Result<()> {
        let size = entry.len() as u64;
        if size > self.max_bytes {
            return Ok(());
        }
        create_private(&self.path)?;
        // Not synced: what a power cut leaves of an entry fails its checksum, and is a miss.
        let mut partial =
            tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(&self.path)?;
        partial.write_all(entry)?;
        partial.persist(file)?;
        let spend = |left: u64| left.checked_sub(size);
        match self.allowance.try_update(Ordering::Relaxed, Ordering::Relaxed, spend) {
            Ok(_) => Ok(()),
            Err(_) => self.sweep(max_age),
        }
    }

    fn sweep(&self, max_age: Duration) -> io::Result<()> {
        let mut entries = Vec::new();
        // Another process may remove any file at any time.
        for file in fs::read_dir(&self.path)?.flatten() {
            let (Ok(name), Ok(about)) = (file.file_name().into_string(), file.metadata()) else {
                continue;
            };
            let age = about.modified()?.elapsed().unwrap_or_default();
            let key = name.strip_suffix(ENTRY_SUFFIX).filter(|key| key.len() == 64);
            if key.is_some_and(|key| key.bytes().all(|byte| byte.is_ascii_hexdigit())) {
                entries.push((age, about.len(), file.path()));
            } else if name.starts_with(TEMPORARY_PREFIX) && age > ABANDONED {
                let _ = fs::remove_file(file.path());
            }
        }
        entries.sort_unstable();
        let (slack, mut kept) = (self.max_bytes / 16, 0);
        for (age, size, file) in entries {
            if age < max_age && (kept == 0 || kept + size <= self.max_bytes - slack) {
                kept += size;
            } else {
                let _ = fs::remove_file(file);
            }
        }
        self.allowance.store(slack.min(self.max_bytes.saturating_sub(kept)), Ordering::Relaxed);
        Ok(())
    }
}
