//! Reads the files that arguments name. `-` is standard input.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::{fs::File, num::NonZeroUsize, path::Path};

use tokenwire::{Error, ErrorCode, Request};

use crate::{exit::Exit, output::note};

fn open(path: &Path) -> Result<Box<dyn Read>, Exit> {
    if path == Path::new("-") {
        if io::stdin().is_terminal() {
            note("reading standard input; Ctrl-D ends it");
        }
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, &error))?))
}

fn unreadable(path: &Path, error: &io::Error) -> Exit {
    let name = if path == Path::new("-") { Path::new("standard input") } else { path };
    Exit::Usage(format!("cannot read {}: {error}", name.display()))
}

pub(crate) fn text(path: &Path) -> Result<String, Exit> {
    let text = io::read_to_string(open(path)?).map_err(|error| unreadable(path, &error))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// A request in its JSON form.
pub(crate) fn request(path: &Path) -> Result<Request<'static>, Exit> {
    serde_json::from_str(&text(path)?).map_err(|error| {
        Error::new(ErrorCode::InvalidRequest, format!("the request is not valid: {error}")).into()
    })
}

/// Gives `consume` all the bytes that have arrived, cut into reads of `size`, until the input ends
/// or it returns `false`.
pub(crate) fn each_arrival(
    path: &Path,
    size: Option<NonZeroUsize>,
    mut consume: impl FnMut(std::slice::Chunks<'_, u8>) -> Result<bool, Exit>,
) -> Result<(), Exit> {
    let size = size.map_or(64 << 10, NonZeroUsize::get).min(64 << 20);
    let mut input = BufReader::with_capacity((64_usize << 10).next_multiple_of(size), open(path)?);
    loop {
        let bytes = input.fill_buf().map_err(|error| unreadable(path, &error))?;
        let length = bytes.len();
        if length == 0 || !consume(bytes.chunks(size))? {
            return Ok(());
        }
        input.consume(length);
    }
}
