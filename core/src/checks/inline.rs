//! Inline media that has passed its check. Unlike the check, the type is in every build.

use crate::Text;

/// The bytes of an image or a document, of the type that they claim. `Media::data` builds it.
///
/// Neither can be changed afterwards:
///
/// ```compile_fail,E0616
/// # use tokenwire_core::Media;
/// let Ok(Media::Data(mut inline)) = Media::data("text/plain", "aGk=") else { return };
/// inline.data = "not base64".into();
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct InlineMedia<'a> {
    pub(super) media_type: Text<'a>,
    pub(super) data: Text<'a>,
}

impl InlineMedia<'_> {
    /// Such as `image/png`.
    #[inline]
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The bytes, in canonical base64.
    #[inline]
    pub fn data(&self) -> &str {
        &self.data
    }

    /// Copies whatever is borrowed.
    #[cfg(feature = "alloc")]
    pub fn into_owned(self) -> InlineMedia<'static> {
        InlineMedia { media_type: self.media_type.into_owned(), data: self.data.into_owned() }
    }
}
