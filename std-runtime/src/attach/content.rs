//! What an attachment's bytes are, told with no pixel decoded.

use std::path::Path;

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{Attachments, Fault, dimensions, load::Label};
use crate::{Block, ErrorCode, Media, sniff_media_type};

/// An attachment that has passed its checks.
#[cfg_attr(feature = "image", allow(clippy::large_enum_variant, reason = "most are ready"))]
pub(super) enum Content {
    Ready(Block<'static>),
    #[cfg(feature = "image")]
    Oversized(Vec<u8>),
}

impl Content {
    pub(super) fn new(label: Label, bytes: Vec<u8>, limits: &Attachments) -> Result<Self, Fault> {
        if bytes.is_empty() {
            return Err(Fault::invalid("it is empty"));
        }
        let sniffed = sniff_media_type(&bytes);
        let media_type = match (label, sniffed) {
            (Label::MediaType(declared), _) => declared.to_ascii_lowercase(),
            (Label::Path(_), Some(sniffed)) => sniffed.to_owned(),
            (Label::Path(path), None) => return text_file(&path, &bytes).map(Self::Ready),
        };
        let base64 = STANDARD.encode(&bytes);
        let size = dimensions::of(&media_type, &base64);
        let media = Media::data(media_type.clone(), base64).map_err(Fault::invalid)?;
        if !media_type.starts_with("image/") {
            return Ok(Self::Ready(Block::Document(media)));
        }
        sniffed.ok_or_else(|| unsupported("an image must be PNG, JPEG, GIF or WebP"))?;
        let size = size.ok_or_else(|| Fault::invalid("the image's header is damaged"))?;
        limits.admit_pixels(size)?;
        #[cfg(feature = "image")]
        if size[0].max(size[1]) > limits.scale_to_side || bytes.len() > limits.scale_to_bytes {
            return Ok(Self::Oversized(bytes));
        }
        Ok(Self::Ready(Block::Image(media)))
    }
}

fn unsupported(reason: &str) -> Fault {
    Fault(ErrorCode::Unsupported, reason.into())
}

/// Every model reads text, and few take it as a document. Its fence is one that it cannot close.
fn text_file(path: &Path, bytes: &[u8]) -> Result<Block<'static>, Fault> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        unsupported("it is not PNG, JPEG, GIF, WebP, PDF or UTF-8 text; save other text as UTF-8")
    })?;
    let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    // The directory would tell the provider the user's name.
    let name = path.file_name().unwrap_or_default();
    Ok(Block::text(format!("File {name:?}:\n{fence}\n{}\n{fence}\n", text.trim_end_matches('\n'))))
}
