//! Files and uploads, checked and made into blocks.

mod content;
#[cfg(feature = "image")]
mod scale;

use std::path::PathBuf;
use std::{fmt, fs, io::Read, panic};

use base64::{Engine, engine::general_purpose::STANDARD};

use self::content::Content;
use crate::{Base64, Block, Error, ErrorCode};

/// An image, a document or a text file from outside, not yet checked.
#[derive(Clone)]
pub struct Attachment(Source);

#[derive(Clone)]
enum Source {
    File(PathBuf),
    Bytes { media_type: String, bytes: Vec<u8> },
    Base64 { media_type: String, data: String },
}

impl Attachment {
    /// A PNG, JPEG, GIF, WebP, PDF or UTF-8 text file. Its bytes tell which, not its name.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Source::File(path.into()))
    }

    /// Bytes that claim to be of `media_type`.
    pub fn bytes(media_type: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self(Source::Bytes { media_type: media_type.into(), bytes: bytes.into() })
    }

    /// Canonical [`Base64`] that claims to be of `media_type`.
    pub fn base64(media_type: impl Into<String>, data: impl Into<String>) -> Self {
        Self(Source::Base64 { media_type: media_type.into(), data: data.into() })
    }

    /// Its size in bytes, with nothing read or decoded. A pipe says 0.
    fn size(&self) -> Result<u64, Fault> {
        Ok(match &self.0 {
            Source::File(path) => fs::metadata(path).map_err(Fault::invalid)?.len(),
            Source::Bytes { bytes, .. } => bytes.len() as u64,
            Source::Base64 { data, .. } => data.trim_end_matches('=').len() as u64 * 3 / 4,
        })
    }

    /// Reads at most one byte more than `limit`.
    fn read(self, limit: u64) -> Result<(Label, Vec<u8>), Fault> {
        Ok(match self.0 {
            Source::File(path) => {
                let (file, mut bytes) = (fs::File::open(&path), Vec::new());
                file.and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes))
                    .map_err(Fault::invalid)?;
                (Label::Path(path), bytes)
            }
            Source::Bytes { media_type, bytes } => (Label::MediaType(media_type), bytes),
            Source::Base64 { media_type, data } => {
                let data = Base64::new(data).map_err(Fault::invalid)?;
                let bytes = STANDARD.decode(data.as_str()).map_err(Fault::invalid)?;
                (Label::MediaType(media_type), bytes)
            }
        })
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::File(path) => path.fmt(f),
            Source::Bytes { media_type, .. } | Source::Base64 { media_type, .. } => {
                media_type.fmt(f)
            }
        }
    }
}

/// What came with an attachment's bytes.
enum Label {
    Path(PathBuf),
    MediaType(String),
}

/// An error that does not yet name its attachment.
struct Fault(ErrorCode, String);

impl Fault {
    fn invalid(cause: impl fmt::Display) -> Self {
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

/// The limits under which attachments become blocks.
///
/// ```no_run
/// # use tokenwire::{Attachment, Attachments, Block, Error, Message, Role};
/// # async fn example() -> Result<(), Error> {
/// let mut blocks = Attachments::default().load([Attachment::file("photo.jpg")]).await?;
/// blocks.push(Block::text("What is this?"));
/// let message = Message::new(Role::User, blocks);
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachments {
    /// The most attachments at a time: 20.
    pub max_count: usize,
    /// The most bytes in one: 20 MiB.
    pub max_bytes: u64,
    /// The most bytes in all: 200 MiB.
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
    /// Gives one block for each attachment, or refuses them all.
    ///
    /// Every count and size is checked before anything is read, and every type and image header
    /// before any pixel is decoded. The work is done off the async threads. Across the process
    /// two images are scaled at a time, first come first served; dropping the future leaves that
    /// queue.
    ///
    /// # Errors
    /// `LIMIT_EXCEEDED` past a limit, `UNSUPPORTED` for a kind of file that no provider takes, and
    /// `INVALID_REQUEST` for one that is unreadable, damaged or mislabelled.
    pub async fn load(
        &self,
        attachments: impl IntoIterator<Item = Attachment>,
    ) -> Result<Vec<Block<'static>>, Error> {
        let batch = Vec::from_iter(attachments.into_iter().take(self.max_count.saturating_add(1)));
        Fault::unless_within(batch.len() as u64, self.max_count as u64, "at a time")
            .map_err(|fault| fault.of("attachments"))?;
        let (limits, mut blocks) = (*self, Vec::new());
        for (_name, content) in off_thread(move || limits.check(batch)).await?? {
            blocks.push(match content {
                Content::Ready(block) => block,
                #[cfg(feature = "image")]
                Content::Oversized(bytes) => {
                    let scaled = scale::in_turn(move || scale::shrink(bytes, &limits)).await?;
                    scaled.map_err(|fault| fault.of(&_name))?
                }
            });
        }
        Ok(blocks)
    }

    fn check(&self, batch: Vec<Attachment>) -> Result<Vec<(String, Content)>, Error> {
        let name = |at: usize, attachment: &_| format!("attachment {} ({attachment:?})", at + 1);
        let mut total = 0;
        for (at, attachment) in batch.iter().enumerate() {
            let size = attachment.size().and_then(|size| self.admit(size, &mut total));
            size.map_err(|fault| fault.of(&name(at, attachment)))?;
        }
        // A pipe, or a file that grows, has its size only once it has been read.
        let mut total = 0;
        let checked = batch.into_iter().enumerate().map(|(at, attachment)| {
            let name = name(at, &attachment);
            let content = attachment.read(self.max_bytes).and_then(|(label, bytes)| {
                self.admit(bytes.len() as u64, &mut total)?;
                Content::new(label, bytes, self)
            });
            Ok((name.clone(), content.map_err(|fault| fault.of(&name))?))
        });
        checked.collect()
    }

    fn admit(&self, size: u64, total: &mut u64) -> Result<(), Fault> {
        *total = total.saturating_add(size);
        Fault::unless_within(size, self.max_bytes, "bytes")?;
        Fault::unless_within(*total, self.max_total_bytes, "bytes in all")
    }
}

async fn off_thread<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(job).await.map_err(|error| match error.try_into_panic() {
        Ok(payload) => panic::resume_unwind(payload),
        Err(_) => Error::aborted(),
    })
}
