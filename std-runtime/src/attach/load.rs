//! Files and uploads, checked and made into blocks.

use std::path::PathBuf;
use std::{fmt, fs, io::Read, panic};

use base64::{Engine, engine::general_purpose::STANDARD};

#[cfg(feature = "image")]
use super::scale;
use super::{Attachments, Fault, content::Content};
use crate::{Base64, Block, Error};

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
            Source::Base64 { data, .. } => super::decoded_size(data),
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
pub(super) enum Label {
    Path(PathBuf),
    MediaType(String),
}

impl Attachments {
    /// Gives one block for each attachment, or refuses them all.
    ///
    /// Every count and size is checked before anything is read, and every type and image header
    /// before any pixel is decoded. The work is done off the async threads. Across the process
    /// two images are scaled at a time, first come first served; dropping the future leaves that
    /// queue.
    ///
    /// ```no_run
    /// # use tokenwire::{Attachment, Attachments, Block, Error, Message, Role};
    /// # async fn example() -> Result<(), Error> {
    /// let mut blocks = Attachments::default().load([Attachment::file("photo.jpg")]).await?;
    /// blocks.push(Block::text("What is this?"));
    /// let message = Message::new(Role::User, blocks);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// `LIMIT_EXCEEDED` past a limit, `UNSUPPORTED` for a kind of file that no provider takes, and
    /// `INVALID_REQUEST` for one that is unreadable, damaged or mislabelled.
    pub async fn load(
        &self,
        attachments: impl IntoIterator<Item = Attachment>,
    ) -> Result<Vec<Block<'static>>, Error> {
        let batch = Vec::from_iter(attachments.into_iter().take(self.max_count.saturating_add(1)));
        self.admit_count(batch.len()).map_err(|fault| fault.of("attachments"))?;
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
            let size = attachment.size().and_then(|size| self.admit_size(size, &mut total));
            size.map_err(|fault| fault.of(&name(at, attachment)))?;
        }
        // A pipe, or a file that grows, has its size only once it has been read.
        let mut total = 0;
        let checked = batch.into_iter().enumerate().map(|(at, attachment)| {
            let name = name(at, &attachment);
            let content = attachment.read(self.max_bytes).and_then(|(label, bytes)| {
                self.admit_size(bytes.len() as u64, &mut total)?;
                Content::new(label, bytes, self)
            });
            Ok((name.clone(), content.map_err(|fault| fault.of(&name))?))
        });
        checked.collect()
    }
}

pub(super) async fn off_thread<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(job).await.map_err(|error| match error.try_into_panic() {
        Ok(payload) => panic::resume_unwind(payload),
        Err(_) => Error::aborted(),
    })
}
