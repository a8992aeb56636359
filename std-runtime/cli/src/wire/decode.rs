//! `tokenwire decode`: a recorded body to chunks.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use tokenwire::{Assembler, Chunk, DecodeOptions, Decoder, Error, ErrorCode, Event};

use super::misfit::Sample;
use crate::{connection::Tags, exit::Exit, input, json_lines::JsonLines, output::note};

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
        let dialect = super::dialect(&self.dialect)?;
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
        let mut sample = Sample::default();
        input::each_arrival(&self.file, read_size, |reads| {
            for bytes in reads {
                sample.extend(bytes);
                decoder.feed(bytes, |event| printer.print(event));
            }
            printer.out.flush()?;
            Ok(!decoder.is_finished())
        })?;
        decoder.end(|event| printer.print(event));
        printer.out.flush()?;
        if decoder.skipped() > 0 {
            note(format_args!("malformed events skipped: {}", decoder.skipped()));
        }
        let Some(error) = printer.failure else { return Ok(()) };
        use ErrorCode::{EmptyResponse, MalformedResponse, StreamClosed};
        if matches!(error.code(), EmptyResponse | MalformedResponse | StreamClosed)
            && let Some(advice) = sample.advice(&self.dialect)
        {
            note(advice);
        }
        Err(error.into())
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
