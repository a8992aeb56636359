//! The streams that the rows run on.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tokenwire_benches::{Content, Reads, Wire, generate};

/// A response body. It is leaked, so that a rival that wants `Bytes` gets them for nothing.
#[derive(Clone)]
pub struct Stream {
    pub name: String,
    pub wire: Wire,
    pub body: &'static [u8],
    pub events: usize,
}

impl Stream {
    fn new(name: String, wire: Wire, body: Vec<u8>) -> Self {
        let events = wire.split(&body, Reads::Events).len();
        Self { name, wire, body: body.leak(), events }
    }

    pub fn generated(wire: Wire, content: Content, deltas: usize) -> Self {
        let name = format!("generated {} {} of {deltas}", wire.name(), content.name());
        Self::new(name, wire, generate(wire, content, deltas, deltas as u64).body)
    }

    /// A short, a middling and a long reply.
    pub fn of_each_length(wire: Wire, content: Content) -> [Self; 3] {
        [30, 300, 3000].map(|deltas| Self::generated(wire, content, deltas))
    }
}

pub struct Corpus(Vec<Stream>);

impl Corpus {
    pub fn read(dir: &Path) -> Result<Self> {
        let mut streams = Vec::new();
        for wire in Wire::ALL {
            let folder = dir.join("streams").join(wire.name());
            if !folder.is_dir() {
                continue;
            }
            for entry in fs::read_dir(&folder).with_context(|| folder.display().to_string())? {
                let path = entry?.path();
                if path.extension().is_some_and(|e| e == "sse" || e == "ndjson" || e == "bin") {
                    let name = path.display().to_string();
                    let body = fs::read(&path).with_context(|| name.clone())?;
                    streams.push(Stream::new(name, wire, body));
                }
            }
        }
        streams.retain(|stream| stream.events > 0);
        streams.sort_by(|a, b| a.name.cmp(&b.name));
        ensure!(!streams.is_empty(), "{} has no recording under streams/DIALECT", dir.display());
        Ok(Self(streams))
    }

    /// The project's recordings, which are short and of four dialects, with generated streams.
    pub fn own() -> Result<Self> {
        let mut corpus = Self::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures"))?;
        for wire in Wire::ALL {
            corpus.0.extend(Stream::of_each_length(wire, Content::Ascii));
            corpus.0.push(Stream::generated(wire, Content::Arguments, 40));
        }
        Ok(corpus)
    }

    pub fn select(&self, keep: impl Fn(&Stream) -> bool) -> Vec<Stream> {
        self.0.iter().filter(|stream| keep(stream)).cloned().collect()
    }
}
