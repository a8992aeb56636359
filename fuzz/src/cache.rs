//! Cache entries: a sealed body comes back, and nothing else opens.

use std::time::Duration;

use bytes::Bytes;

#[path = "../../std-runtime/src/cache/entry.rs"]
mod entry;

/// The fields that a key is made of. The runtime's own type would bring in its HTTP and TLS stack.
pub(crate) struct Prepared {
    url: String,
    headers: http::HeaderMap,
    body: Vec<u8>,
    secrets: (Vec<String>,),
}

pub fn check(input: &[u8]) {
    let rng = &mut crate::rng_of(input);
    let key_at = |cut| {
        let (url, body) = input.split_at(cut);
        let (url, body) = (String::from_utf8_lossy(url).into(), body.to_vec());
        entry::key("adapter", &Prepared { url, body, headers: <_>::default(), secrets: (vec![],) })
    };
    let cut = rng.usize(..=input.len());
    let (key, other_key) = (key_at(0), key_at(cut));
    assert!(other_key.len() == 64 && other_key.bytes().all(|byte| byte.is_ascii_hexdigit()));
    assert_eq!(key == other_key, cut == 0);

    let open = |key, entry: &[u8]| entry::open(key, Bytes::copy_from_slice(entry), Duration::MAX);
    let sealed = entry::seal(&key, input);
    assert_eq!(open(&key, &sealed).unwrap().unwrap(), input);
    assert_eq!(open(&other_key, &sealed).is_ok(), cut == 0);
    let spliced = [&sealed[..rng.usize(..=sealed.len())], input].concat();
    for damaged in [input, &spliced, &crate::samples::mutate(&sealed, rng)] {
        assert_eq!(open(&key, damaged).is_ok(), damaged == sealed);
    }
}
