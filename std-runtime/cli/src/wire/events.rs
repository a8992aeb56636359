//! `tokenwire events`: server-sent events to JSON lines.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use serde::Serialize;
use tokenwire::{Error, ErrorCode, sse};

use crate::{exit::Exit, input, json_lines::JsonLines, output::note};

#[derive(Args)]
pub(crate) struct Events {
    /// Feed the parser this many bytes at a time [default: 65536]
    #[arg(long, value_name = "N")]
    read_size: Option<NonZeroUsize>,
    /// The event stream
    #[arg(default_value = "-")]
    file: PathBuf,
}

#[derive(Serialize)]
struct Line<'a> {
    event: &'a str,
    data: &'a str,
    id: &'a str,
}

impl Events {
    pub(crate) fn run(self) -> Result<(), Exit> {
        let (mut parser, mut out, mut events) = (sse::Parser::new(), JsonLines::new(), 0_u64);
        input::each_arrival(&self.file, self.read_size, |mut reads| {
            let parsed = reads.try_for_each(|mut bytes| {
                while let Some(item) = parser.next(&mut bytes)? {
                    if let sse::Item::Event(sse::Event { event, data, id }) = item {
                        out.push(&Line { event, data, id });
                        events += 1;
                    }
                }
                Ok(())
            });
            out.flush()?;
            parsed.map_err(|e: sse::Error| Error::new(ErrorCode::LimitExceeded, e.to_string()))?;
            Ok(true)
        })?;
        if parser.leftover().is_some() {
            note("the last event has no blank line after it, so it does not count");
        } else if events == 0 {
            note("no events: the input is not server-sent events in UTF-8");
        }
        Ok(())
    }
}
