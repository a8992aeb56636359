//! Cuts a body into events, in the framing that its first bytes show.

use super::dialect::Framing;
#[cfg(feature = "event-stream")]
use super::event_stream::Frames;
use super::fault::{self, Result};
use super::output::Sink;
use super::payload::Payload;
use super::reply::Progress;
use super::trace::Trace;
use crate::sse::{Field, Lexer, Token};
use crate::unchecked::runs;

#[derive(Debug)]
pub(super) enum Framer {
    /// Nothing has come but white space and a byte order mark.
    Unknown,
    Sse {
        lexer: Lexer,
        /// The current line has given a piece already.
        in_line: bool,
    },
    /// JSON values: one a line, the elements of one array, or one whole reply.
    Json,
    #[cfg(feature = "event-stream")]
    EventStream(Frames),
}

#[derive(Debug)]
pub(super) struct Body<'s> {
    pub(super) framer: Framer,
    pub(super) payload: Payload<'s>,
    pub(super) progress: Progress,
    /// It held a whole event, or a line that no event stream has.
    substantial: bool,
}

/// An event that was mapped, and the last piece of its payload.
pub(super) type Mapped<'i> = Option<(Trace, &'i [u8])>;

impl<'s> Body<'s> {
    #[inline]
    pub(super) fn new(payload: Payload<'s>, progress: Progress) -> Self {
        Self { framer: Framer::Unknown, payload, progress, substantial: false }
    }

    /// Consumes `input` up to the end of the next event. A fault ends the reply.
    pub(super) fn advance<'i>(&mut self, input: &mut &'i [u8], sink: &mut Sink<'_>) -> Mapped<'i> {
        let last_piece = match &mut self.framer {
            Framer::Unknown => self.sniff(input).map(|()| None),
            Framer::Sse { .. } => self.sse(input),
            Framer::Json => self.json(input),
            #[cfg(feature = "event-stream")]
            Framer::EventStream(frames) => frames.advance(input, &mut self.payload),
        };
        let mapped = last_piece.and_then(|piece| {
            let Some(piece) = piece else { return Ok(None) };
            self.substantial |= self.payload.has_data;
            Ok(self.payload.dispatch(piece, &mut self.progress, sink)?.map(|trace| (trace, piece)))
        });
        mapped.unwrap_or_else(|fault| {
            self.progress.fault(fault, sink);
            None
        })
    }

    pub(super) fn end(&mut self, sink: &mut Sink<'_>) {
        // A frame that was cut has no checksum to vouch for it.
        let usable = matches!(self.framer, Framer::Sse { .. } | Framer::Json);
        self.substantial |= usable && self.payload.is_whole();
        if usable
            && self.payload.is_whole()
            && let Err(fault) = self.payload.dispatch(&[], &mut self.progress, sink)
        {
            return self.progress.fault(fault, sink);
        }
        let whole_body = self.payload.capture.whole_body && !self.payload.has_data;
        let foreign = !self.payload.recognised || (whole_body && self.progress.blocks.started == 0);
        match self.progress.outcome {
            Some(_) => self.progress.complete(sink),
            None if usable && self.substantial && foreign => {
                self.progress.fault(fault::FOREIGN, sink)
            }
            None => self.progress.fault(fault::CUT, sink),
        }
    }

    /// Content types are often wrong, so the body itself decides.
    fn sniff(&mut self, input: &mut &[u8]) -> Result {
        let framing = self.payload.dialect.framing;
        while let [byte, rest @ ..] = *input {
            self.framer = match byte {
                b' ' | b'\t' | b'\r' | b'\n' | 0xEF | 0xBB | 0xBF => {
                    *input = rest;
                    continue;
                }
                b'<' => return Err(fault::HTML),
                0x1F => return Err(fault::GZIP),
                0xFE | 0xFF => return Err(fault::UTF16),
                b'{' | b'[' => {
                    self.payload.capture.whole_body = framing != Framing::Ndjson;
                    Framer::Json
                }
                #[cfg(feature = "event-stream")]
                ..=8 if framing == Framing::EventStream => Framer::EventStream(Frames::default()),
                _ => Framer::Sse { lexer: Lexer::LINE_START, in_line: false },
            };
            break;
        }
        Ok(())
    }

    /// Returns the payload's last piece if an event has ended.
    #[inline]
    fn sse<'i>(&mut self, input: &mut &'i [u8]) -> Result<Option<&'i [u8]>> {
        let (Framer::Sse { lexer, in_line }, payload) = (&mut self.framer, &mut self.payload)
        else {
            return Ok(None);
        };
        let mut last_piece: &[u8] = &[];
        while let Some(token) = lexer.next(input) {
            let Token::Piece { field, bytes, last } = token else { return Ok(Some(last_piece)) };
            let first = !core::mem::replace(in_line, !last);
            payload.charge(bytes.len() + usize::from(first))?;
            match field {
                Field::Event => {
                    if first {
                        payload.name.clear();
                    }
                    payload.name.push(bytes);
                    payload.is_error |= last
                        && !payload.has_data
                        && crate::bytes::same_bytes(&payload.name, b"error");
                }
                Field::Data | Field::Error => {
                    if field == Field::Error && !payload.is_error {
                        (payload.is_error, payload.has_data) = (true, false);
                        payload.name.clear();
                        payload.name.push(b"error");
                    } else if first && payload.has_data {
                        payload.settle(last_piece);
                        payload.scan(b"\n");
                        payload.settle(b"\n");
                    }
                    payload.scan(bytes);
                    last_piece = bytes;
                }
                Field::Other => self.substantial = true,
                Field::Id | Field::Retry | Field::Comment => {}
            }
        }
        payload.settle(last_piece);
        Ok(None)
    }

    fn json<'i>(&mut self, input: &mut &'i [u8]) -> Result<Option<&'i [u8]>> {
        let payload = &mut self.payload;
        while let (false, [b' ' | b'\t' | b'\r' | b'\n' | b'[' | b',' | b']', rest @ ..]) =
            (payload.has_data, *input)
        {
            *input = rest;
        }
        if input.is_empty() {
            return Ok(None);
        }
        // A stream's line ends its value, so that a broken one does not take the next with it. The
        // first value may be a whole reply, spread over lines; if it is broken, nothing follows.
        let by_lines = !payload.capture.whole_body && payload.recognised;
        let line = if by_lines { runs::line_end(input, 0) } else { input.len() };
        let piece = input.get(..line.min(payload.room() + 1)).unwrap_or_default();
        let end = payload.scan_value(piece);
        if payload.has_failed() && !by_lines {
            return Err(payload.malformation());
        }
        let (piece, rest) = input.split_at_checked(end.unwrap_or(piece.len())).unwrap_or_default();
        payload.charge(piece.len())?;
        *input = rest.strip_prefix(b"\n").or(rest.strip_prefix(b"\r\n")).unwrap_or(rest);
        if end.is_some() || !rest.is_empty() {
            return Ok(Some(piece));
        }
        payload.settle(piece);
        Ok(None)
    }
}
