//! An entry's key and its stored form, the same in every store.
//!
//! ```text
//! "tokenwire 1\n" | SHA-256 of the key and all that follows | written (ms since 1970, u64 BE) | body
//! ```

use std::io;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::Prepared;

const FORMAT: &[u8] = b"tokenwire 1\n";

/// Headers that differ between calls with the same answer.
const INCIDENTAL: [&str; 4] = ["traceparent", "tracestate", "user-agent", "x-amz-date"];

/// A hash of everything that can change the answer.
pub(super) fn key(adapter: &str, request: &Prepared) -> String {
    let mut hash = Sha256::new_with_prefix(FORMAT);
    let mut add = |part: &[u8]| {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    };
    // A signature changes with the time; the secrets stand for it.
    let is_signed = request.headers.contains_key("x-amz-date");
    let mut headers: Vec<_> =
        request.headers.iter().map(|(n, v)| (n.as_str(), v.as_bytes())).collect();
    headers
        .retain(|&(name, _)| !(INCIDENTAL.contains(&name) || is_signed && name == "authorization"));
    headers.sort_unstable();
    add(adapter.as_bytes());
    add(request.url.as_str().as_bytes());
    add(&request.body);
    headers.into_iter().flat_map(|(name, value)| [name.as_bytes(), value]).for_each(&mut add);
    add(b"");
    request.secrets.0.iter().for_each(|secret| add(secret.as_bytes()));
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn checksum(key: &str, written: &[u8], body: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(key).chain_update(written).chain_update(body).finalize().into()
}

fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

pub(super) fn seal(key: &str, body: &[u8]) -> Bytes {
    let written = now_ms().to_be_bytes();
    [FORMAT, &checksum(key, &written, body), &written, body].concat().into()
}

/// The body in `entry`, unless it is too old.
pub(super) fn open(key: &str, entry: Bytes, max_age: Duration) -> io::Result<Option<Bytes>> {
    let parts = || {
        let (sum, rest) = entry.strip_prefix(FORMAT)?.split_first_chunk::<32>()?;
        let (written, body) = rest.split_first_chunk::<8>()?;
        (*sum == checksum(key, written, body)).then_some((u64::from_be_bytes(*written), body))
    };
    let damaged = || io::Error::new(io::ErrorKind::InvalidData, format!("entry {key} is damaged"));
    let (written, body) = parts().ok_or_else(damaged)?;
    // A writer's clock that is far ahead must not make its entries last for ever.
    let is_fresh = Duration::from_millis(now_ms().abs_diff(written)) < max_age;
    Ok(is_fresh.then(|| entry.slice_ref(body)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_entry_still_opens() {
        let sample = Bytes::from_static(
            b"tokenwire 1\n\
            \xed\x00\x64\x4e\x0a\x37\xb8\x96\x9d\xb4\xc6\x74\x68\xd8\xf6\x9a\
            \xf9\xfe\x4e\x44\x1c\x26\x56\x19\xe9\xf9\xd4\x27\x30\xf1\x32\x87\
            \0\0\0\0\0\0\0\x01body",
        );
        assert_eq!(open("key", sample.clone(), Duration::MAX).unwrap().unwrap(), "body");
        assert_eq!(open("key", sample, Duration::from_secs(60)).unwrap(), None);
    }

    #[test]
    fn any_damage_or_another_key_is_noticed() {
        let entry = seal("key", b"body");
        assert_eq!(open("key", entry.clone(), Duration::MAX).unwrap().unwrap(), "body");
        assert!(open("other", entry.clone(), Duration::MAX).is_err());
        for at in 0..entry.len() {
            let mut flipped = entry.to_vec();
            flipped[at] ^= 1;
            assert!(open("key", flipped.into(), Duration::MAX).is_err());
            assert!(open("key", entry.slice(..at), Duration::MAX).is_err());
        }
    }
}
