//! Reads an image's width and height from its base64, decoding only the bytes that hold them.
//!
//! Every turn of a conversation checks all its images again, so the cost must not follow their size.

use base64::{Engine, engine::general_purpose::STANDARD};

/// `None` if it is not a PNG, JPEG, GIF or WebP, or its header is damaged.
pub(super) fn of(media_type: &str, base64: &str) -> Option<[u32; 2]> {
    let file = File(base64.as_bytes());
    let size = match media_type {
        "image/png" => [file.big_endian(16, 4)?, file.big_endian(20, 4)?],
        "image/gif" => [file.little_endian(6, 2)?, file.little_endian(8, 2)?],
        "image/jpeg" => file.jpeg()?,
        "image/webp" => file.webp()?,
        _ => return None,
    };
    (!size.contains(&0)).then_some(size)
}

struct File<'a>(&'a [u8]);

impl File<'_> {
    fn byte(&self, offset: usize) -> Option<u32> {
        let (group, mut bytes) = (self.0.get(offset / 3 * 4..)?.get(..4)?, [0; 3]);
        let length = STANDARD.decode_slice(group, &mut bytes).ok()?;
        bytes[..length].get(offset % 3).map(|&byte| byte.into())
    }

    fn number(&self, mut offsets: impl Iterator<Item = usize>) -> Option<u32> {
        offsets.try_fold(0, |number, offset| Some(number << 8 | self.byte(offset)?))
    }

    fn big_endian(&self, offset: usize, length: usize) -> Option<u32> {
        self.number(offset..offset + length)
    }

    fn little_endian(&self, offset: usize, length: usize) -> Option<u32> {
        self.number((offset..offset + length).rev())
    }

    /// Steps over segments, which may hold a thumbnail, to the one that starts the frame.
    fn jpeg(&self) -> Option<[u32; 2]> {
        let mut at = 2;
        loop {
            at += match self.big_endian(at, 2)? {
                0xFFC0..=0xFFC3 | 0xFFC5..=0xFFC7 | 0xFFC9..=0xFFCB | 0xFFCD..=0xFFCF => {
                    return Some([self.big_endian(at + 7, 2)?, self.big_endian(at + 5, 2)?]);
                }
                0xFFD9 | 0xFFDA => return None,
                0xFFC4..=0xFFCF | 0xFFDB..=0xFFFE => 2 + self.big_endian(at + 2, 2)? as usize,
                // Decoders pass over padding, stray bytes and markers that have no segment.
                _ => 1,
            };
        }
    }

    fn webp(&self) -> Option<[u32; 2]> {
        let bits14 = |number: u32| number & 0x3FFF;
        Some(match &self.big_endian(12, 4)?.to_be_bytes() {
            b"VP8 " => [self.little_endian(26, 2)?, self.little_endian(28, 2)?].map(bits14),
            b"VP8L" => {
                let both = self.little_endian(21, 4)?;
                [both, both >> 14].map(|side| bits14(side) + 1)
            }
            b"VP8X" => [self.little_endian(24, 3)? + 1, self.little_endian(27, 3)? + 1],
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, RgbImage};

    use super::*;

    #[test]
    fn each_format_gives_its_size_and_a_cut_header_gives_none() {
        let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];
        let written = formats.map(|format| {
            let mut bytes = std::io::Cursor::new(Vec::new());
            RgbImage::new(300, 2).write_to(&mut bytes, format).unwrap();
            (format.to_mime_type(), bytes.into_inner())
        });
        let thumbnail = b"\xFF\xD8\xFF\xE1\0\x0B\xFF\xC0\0\x11\x08\0\x01\0\x01";
        let padded = [&thumbnail[..], b"\0\xFF\xFF\xC2\0\x11\x08\0\x02\x01\x2C"].concat();
        let webp = |chunk: &[u8]| ("image/webp", [b"RIFF\0\0\0\0WEBP", chunk].concat());
        let lossy = webp(b"VP8 \0\0\0\0\0\0\0\x9D\x01\x2A\x2C\x41\x02\0");
        let extended = webp(b"VP8X\x0A\0\0\0\0\0\0\0\x2B\x01\0\x01\0\0");
        for (kind, bytes) in written.into_iter().chain([("image/jpeg", padded), lossy, extended]) {
            let sizes = (0..=bytes.len()).map(|end| of(kind, &STANDARD.encode(&bytes[..end])));
            let mut sizes = Vec::from_iter(sizes);
            sizes.dedup();
            assert_eq!(sizes, [None, Some([300, 2])], "{kind}");
        }
    }
}
