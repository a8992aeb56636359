//! Cuts a body into events, in the framing that its first bytes show.

use super::dialect::Framing;
#[cfg(feature = "event-stream")]
use super::event_stream::Frames;
use super::fault::{self, Result};
use super::output::Sink;
use super::payload::Payload;
use super::reply::Progress;
use crate::bytes::same_bytes;
use crate::sse::{Field, Lexer, Token};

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
    pub(super) substantial: bool,
}

impl<'s> Body<'s> {
    #[inline(always)]
    pub(super) fn new(payload: Payload<'s>, progress: Progress) -> Self {
        Self { framer: Framer::Unknown, payload, progress, substantial: false }
    }

    /// Consumes `input` up to the end of the next event, and if that was mapped, returns the last
    /// piece of its payload. A fault ends the reply.
    pub(super) fn advance<'i>(
        &mut self,
        input: &mut &'i [u8],
        sink: &mut Sink<'_>,
    ) -> Option<&'i [u8]> {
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
            Ok(self.payload.dispatch(piece, &mut self.progress, sink)?.then_some(piece))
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
        let whole_body = self.payload.capture.is_whole_body && !self.payload.has_data;
        let foreign = !self.payload.recognised || (whole_body && self.progress.blocks.started == 0);
        match self.progress.outcome {
            Some(_) => self.progress.complete(sink),
            None if usable && self.substantial && foreign => {
                self.progress.fault(fault::FOREIGN, sink);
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
                    self.payload.capture.is_whole_body = framing != Framing::Ndjson;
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
            let field = match token {
                Token::Value(field) => field,
                Token::Unknown(_) => {
                    self.substantial = true;
                    continue;
                }
                Token::Blank => return Ok(Some(last_piece)),
            };
            let first = !*in_line;
            let bytes = if matches!(field, Field::Data | Field::Error) {
                if field == Field::Error && !payload.is_error {
                    (payload.is_error, payload.has_data) = (true, false);
                } else if first && payload.has_data {
                    // To JSON a tab is as good as the line feed that joins the lines.
                    payload.settle(last_piece);
                    let joint = payload.scan(b"\t", false);
                    payload.settle(joint);
                }
                last_piece = payload.scan(input.get(..payload.room()).unwrap_or(input), true);
                input.split_off(..last_piece.len()).unwrap_or_default()
            } else {
                Lexer::take_line(input)
            };
            *in_line = !lexer.end_line(input);
            if *in_line && !input.is_empty() {
                return Err(fault::LARGE_EVENT);
            }
            payload.charge(bytes.len() + usize::from(first))?;
            if field == Field::Event {
                if first {
                    payload.name.clear();
                }
                payload.name.push(bytes);
                payload.is_error |=
                    !*in_line && !payload.has_data && same_bytes(&payload.name, b"error");
            } else if lexer.at_line_start() && lexer.end_line(input) {
                return Ok(Some(last_piece));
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
        let by_lines = payload.streams_by_lines();
        let allowed = input.get(..=payload.room()).unwrap_or(input);
        let end = payload.scan_value(allowed, by_lines);
        let piece = match payload.has_failed() {
            true if by_lines => Lexer::take_line(&mut { allowed }),
            true => return Err(payload.malformation()),
            false => allowed.get(..end).unwrap_or_default(),
        };
        payload.charge(piece.len())?;
        let rest = input.get(piece.len()..).unwrap_or_default();
        *input = rest.strip_prefix(b"\n").or(rest.strip_prefix(b"\r\n")).unwrap_or(rest);
        if payload.has_value() || !rest.is_empty() {
            return Ok(Some(piece));
        }
        payload.settle(piece);
        Ok(None)
    }
}
