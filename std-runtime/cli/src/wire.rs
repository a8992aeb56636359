//! The commands that need no network: `decode`, `encode` and `events`.

use std::io::{self, Write};
use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use serde::Serialize;
use tokenwire::{Assembler, Chunk, DecodeOptions, Decoder, Error, ErrorCode, Event, sse};

use crate::connection::{Config, Tags};
use crate::output::{JsonLines, note};
use crate::{exit::Exit, input};

#[derive(Args)]
pub(crate) struct Decode {
    /// openai-chat, openai-responses, anthropic, gemini, ollama, bedrock, cohere, or any built-in route
    #[arg(long)]
    dialect: String,
    /// Feed the decoder this many bytes at a time [default: 65536, or 256 with --scratch]
    #[arg(long, value_name = "N")]
    read_size: Option<NonZeroUsize>,
    /// Decode as a microcontroller would: in a fixed buffer, and with no replay data
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(..=1 << 30))]
    scratch: Option<u32>,
    /// What to make of <think> tags in the text
    #[arg(long, value_name = "MODE", default_value = "keep")]
    think_tags: Tags,
    /// Skip and count malformed events, which otherwise end the stream
    #[arg(long)]
    skip_malformed: bool,
    /// The response body
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Decode {
    pub(crate) fn run(self) -> Result<(), Exit> {
        let route = tokenwire::Client::builder().get_route(&self.dialect).map_err(Exit::usage)?;
        let dialect = route.adapter().dialect();
        let mut options = DecodeOptions::default();
        options.think_tags = self.think_tags.into();
        options.skip_malformed = self.skip_malformed;
        options.extras = self.scratch.is_none();
        let mut scratch = self.scratch.map(|bytes| vec![0; bytes as usize]);
        let (decoder, read_size) = match &mut scratch {
            Some(scratch) => {
                (Decoder::with_scratch(dialect, scratch), self.read_size.or(NonZeroUsize::new(256)))
            }
            None => (Decoder::new(dialect), self.read_size),
        };
        let mut decoder = decoder.options(options);
        let assembler = Assembler::new(&self.dialect, "");
        let mut printer = Printer { assembler, out: JsonLines::new(), failure: None };
        input::each_arrival(&self.file, read_size, |reads| {
            reads.for_each(|bytes| decoder.feed(bytes, |event| printer.print(event)));
            printer.out.flush()?;
            Ok(!decoder.is_finished())
        })?;
        decoder.end(|event| printer.print(event));
        printer.out.flush()?;
        if decoder.skipped() > 0 {
            note(format_args!("malformed events skipped: {}", decoder.skipped()));
        }
        printer.failure.map_or(Ok(()), |error| Err(error.into()))
    }
}

struct Printer {
    assembler: Assembler,
    out: JsonLines,
    failure: Option<Error>,
}

impl Printer {
    fn print(&mut self, event: Event<'_>) {
        self.assembler.push(event, |chunk| {
            self.out.push(&chunk);
            if let Chunk::Finish { reason, .. } = chunk {
                self.failure = reason.failure().cloned().map(Error::from);
            }
        });
    }
}

#[derive(Args)]
pub(crate) struct Encode {
    /// The model, such as anthropic/claude-sonnet-4-5
    #[arg(short, long, value_name = "ROUTE/MODEL")]
    model: String,
    #[command(flatten)]
    config: Config,
    /// The request, as JSON
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Encode {
    pub(crate) fn run(self) -> Result<(), Exit> {
        let request = input::request(&self.file)?.target(self.model);
        let builder = self.config.builder()?;
        let route = builder.get_route(&request.route)?;
        let mut body = builder.build()?.provider(route).encode(&request)?;
        body.push(b'\n');
        Ok(io::stdout().write_all(&body)?)
    }
}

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
