//! The limits on images and documents, and the loading of files and uploads within them.

#[cfg(feature = "attachments")]
mod content;
mod dimensions;
#[cfg(feature = "attachments")]
mod load;
#[cfg(feature = "image")]
mod scale;

#[cfg(feature = "attachments")]
pub use self::load::Attachment;
use crate::{Block, Error, ErrorCode, Media, Request};

/// Limits on images and documents.
///
/// A client applies those of its [`Settings`](crate::Settings) to the inline media of every request,
/// however it was built. A batch is then one message, or one tool result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachments {
    /// The most attachments in a batch: 20.
    pub max_count: usize,
    /// The most bytes in one: 20 MiB.
    pub max_bytes: u64,
    /// The most bytes in a batch: 200 MiB.
    pub max_total_bytes: u64,
    /// The most pixels in an image: 64 million.
    pub max_pixels: u64,
    /// The most pixels on a side of an image: 8,192.
    pub max_side: u32,
    /// An image with a longer side is scaled down to this: 2,000 pixels.
    #[cfg(feature = "image")]
    pub scale_to_side: u32,
    /// An image with more bytes is made smaller than this: 3,750,000, which is 5 MB in base64.
    #[cfg(feature = "image")]
    pub scale_to_bytes: usize,
}

impl Default for Attachments {
    fn default() -> Self {
        Self {
            max_count: 20,
            max_bytes: 20 << 20,
            max_total_bytes: 200 << 20,
            max_pixels: 64_000_000,
            max_side: 8192,
            #[cfg(feature = "image")]
            scale_to_side: 2000,
            #[cfg(feature = "image")]
            scale_to_bytes: 3_750_000,
        }
    }
}

impl Attachments {
    /// Refuses a request whose inline media are past a limit. Only image headers are read.
    pub(crate) fn admit_request(&self, request: &Request<'_>) -> Result<(), Error> {
        request.messages.iter().zip(1_usize..).try_for_each(|(message, number)| {
            let name = || format!("an attachment of message {number}");
            self.admit_blocks(&message.content).map_err(|fault| fault.of(&name()))
        })
    }

    fn admit_blocks(&self, blocks: &[Block<'_>]) -> Result<(), Fault> {
        let (mut count, mut total) = (0, 0);
        for block in blocks {
            match block {
                Block::ToolResult(result) => self.admit_blocks(&result.content)?,
                Block::Image(Media::Data(inline)) | Block::Document(Media::Data(inline)) => {
                    let (media_type, data) = (inline.media_type(), inline.data());
                    count += 1;
                    self.admit_count(count)?;
                    self.admit_size(decoded_size(data), &mut total)?;
                    // Nothing here decodes the image, so a damaged one is the provider's to judge.
                    dimensions::of(media_type, data).map_or(Ok(()), |s| self.admit_pixels(s))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn admit_count(&self, count: usize) -> Result<(), Fault> {
        Fault::unless_within(count as u64, self.max_count as u64, "at a time")
    }

    fn admit_size(&self, size: u64, total: &mut u64) -> Result<(), Fault> {
        *total = total.saturating_add(size);
        Fault::unless_within(size, self.max_bytes, "bytes")?;
        Fault::unless_within(*total, self.max_total_bytes, "bytes in all")
    }

    fn admit_pixels(&self, [width, height]: [u32; 2]) -> Result<(), Fault> {
        Fault::unless_within(width.max(height).into(), self.max_side.into(), "pixels a side")?;
        Fault::unless_within(u64::from(width) * u64::from(height), self.max_pixels, "pixels")
    }
}

fn decoded_size(base64: &str) -> u64 {
    base64.trim_end_matches('=').len() as u64 * 3 / 4
}

/// An error that does not yet name its attachment.
struct Fault(ErrorCode, String);

impl Fault {
    #[cfg(feature = "attachments")]
    fn invalid(cause: impl std::fmt::Display) -> Self {
        Self(ErrorCode::InvalidRequest, cause.to_string())
    }

    fn unless_within(found: u64, limit: u64, unit: &str) -> Result<(), Self> {
        let fault = || Self(ErrorCode::LimitExceeded, format!("over the limit of {limit} {unit}"));
        if found <= limit { Ok(()) } else { Err(fault()) }
    }

    fn of(self, name: &str) -> Error {
        Error::new(self.0, format!("{name}: {}", self.1))
    }
}
