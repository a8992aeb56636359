//! Inline images and documents: canonical base64, of the type that it claims to be.

use core::fmt;

use base64::{Engine, engine::general_purpose::STANDARD};
use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_while, take_while1};
use nom::combinator::{all_consuming, opt, value};
use nom::{IResult, Parser};

use super::{InlineMedia, checked_text};
use crate::{Media, Text};

checked_text! {
    /// Canonical base64: not empty, in the standard alphabet, exactly padded, with no spare bit
    /// set, and with no white space or `data:` prefix.
    Base64
}

impl<'a> Base64<'a> {
    /// Checks `text`, without decoding it.
    pub fn new(text: impl Into<Text<'a>>) -> Result<Self, MediaError> {
        let text = text.into();
        match first_fault(text.as_bytes()) {
            Some(offset) => Err(MediaError::Base64 { offset }),
            None => Ok(Self(text)),
        }
    }

    fn sniff(&self) -> Option<&'static str> {
        let mut head = [0; 48];
        let encoded = self.get(..64).unwrap_or(self);
        let len = STANDARD.decode_slice(encoded, &mut head).ok()?;
        sniff_media_type(head.get(..len)?)
    }
}

fn first_fault(text: &[u8]) -> Option<usize> {
    let is_symbol = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let parsed: IResult<_, _> = take_while1(is_symbol).parse(text);
    let Ok((rest, symbols)) = parsed else { return Some(0) };
    // In a short last group, only these symbols leave the spare bits zero.
    let (padding, endings): (&[u8], &[u8]) = match symbols.len() % 4 {
        0 => return (!rest.is_empty()).then_some(symbols.len()),
        1 => return Some(symbols.len()),
        2 => (b"==", b"AQgw"),
        _ => (b"=", b"AEIMQUYcgkosw048"),
    };
    if rest != padding {
        return Some(symbols.len() + rest.iter().zip(padding).take_while(|(a, b)| a == b).count());
    }
    symbols.last().filter(|last| !endings.contains(last)).map(|_| symbols.len() - 1)
}

const PNG: &str = "image/png";
const JPEG: &str = "image/jpeg";
const GIF: &str = "image/gif";
const WEBP: &str = "image/webp";
const PDF: &str = "application/pdf";

/// The media type that a file's first bytes announce, if it is PNG, JPEG, GIF, WebP or PDF.
pub fn sniff_media_type(bytes: &[u8]) -> Option<&'static str> {
    let magic = |signature: &'static [u8]| tag(signature);
    let blank = take_while(|byte: u8| byte.is_ascii_whitespace());
    let sniffed: IResult<_, _> = alt((
        value(PNG, magic(b"\x89PNG\r\n\x1A\n")),
        value(JPEG, magic(b"\xFF\xD8\xFF")),
        value(GIF, alt((magic(b"GIF87a"), magic(b"GIF89a")))),
        value(WEBP, (magic(b"RIFF"), take(4_usize), magic(b"WEBP"))),
        value(PDF, (opt(magic(b"\xEF\xBB\xBF")), blank, magic(b"%PDF-"))),
    ))
    .parse(bytes);
    sniffed.ok().map(|(_, media_type)| media_type)
}

/// A media type goes into `data:` URLs, so it has no parameters and nothing that ends one.
fn media_type(text: &str) -> IResult<&str, ()> {
    let token = || take_while1(|c: char| c.is_ascii_alphanumeric() || "+-._".contains(c));
    all_consuming((token(), tag("/"), token())).map(drop).parse(text)
}

impl<'a> Media<'a> {
    /// Bytes that travel in the request, as canonical [`Base64`].
    ///
    /// If either `declared` or the bytes' own signature says PNG, JPEG, GIF, WebP or PDF, the two
    /// must agree.
    pub fn data(
        declared: impl Into<Text<'a>>,
        base64: impl Into<Text<'a>>,
    ) -> Result<Self, MediaError> {
        let (declared, data) = (declared.into(), Base64::new(base64)?);
        media_type(&declared).map_err(|_| MediaError::MediaType)?;
        let known = [PNG, JPEG, GIF, WEBP, PDF];
        let claimed = known.into_iter().find(|known| known.eq_ignore_ascii_case(&declared));
        match data.sniff() {
            found if found != claimed => Err(MediaError::Mismatch { found }),
            found => Ok(Self::Data(InlineMedia {
                media_type: found.map_or(declared, Text::new),
                data: data.0,
            })),
        }
    }
}

/// Why inline media was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MediaError {
    /// The data is not canonical base64.
    Base64 {
        /// How many characters come before the fault.
        offset: usize,
    },
    /// The declared type is not of the form `type/subtype`.
    MediaType,
    /// The bytes are not of the declared type.
    Mismatch {
        /// What they are, if that is known.
        found: Option<&'static str>,
    },
}

impl fmt::Display for MediaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Base64 { offset } => write!(
                f,
                "the data is not canonical base64 at character {}; use the standard alphabet and \
                 padding, with no line breaks or `data:` prefix",
                offset + 1
            ),
            Self::MediaType => {
                f.write_str("the media type must be like `image/png`, with no parameters")
            }
            Self::Mismatch { found: Some(found) } => {
                write!(f, "the data is {found}, which is not its declared media type")
            }
            Self::Mismatch { found: None } => {
                f.write_str("the data lacks the signature of its declared media type")
            }
        }
    }
}

impl core::error::Error for MediaError {}
