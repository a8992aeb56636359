//! Scales images down, a few at a time.

use std::io::Cursor;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits};
use tokio::sync::Semaphore;

use super::{Attachments, Fault, load::off_thread};
use crate::{Block, Error, Media};

/// One image can take 256 MB once decoded, so the limit is the process's and not a caller's.
static SLOTS: Semaphore = Semaphore::const_new(2);

/// Runs `job` once those who came earlier have had a slot.
pub(super) async fn in_turn<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let slot = SLOTS.acquire().await.expect("the semaphore is never closed");
    off_thread(move || {
        // A job that has begun cannot be stopped, so it keeps its slot if its caller leaves.
        let _slot = slot;
        job()
    })
    .await
}

pub(super) fn shrink(bytes: Vec<u8>, limits: &Attachments) -> Result<Block<'static>, Fault> {
    let damaged = |error| Fault::invalid(format_args!("the image cannot be decoded: {error}"));
    let (mut image, was_jpeg) = decode(bytes, limits).map_err(damaged)?;
    let mut side = limits.scale_to_side.clamp(1, image.width().max(image.height()).max(1));
    let mut jpeg = was_jpeg;
    loop {
        if side < image.width().max(image.height()) {
            image = image.thumbnail(side, side);
        }
        let (media_type, encoded) = encode(&image, jpeg).map_err(damaged)?;
        if encoded.len() <= limits.scale_to_bytes || side == 1 {
            Fault::unless_within(encoded.len() as u64, limits.scale_to_bytes as u64, "bytes")?;
            let media = Media::data(media_type, STANDARD.encode(encoded));
            return media.map(Block::Image).map_err(Fault::invalid);
        }
        // Give up exact colours before pixels, but never transparency.
        if jpeg || image.has_alpha() {
            side = (side - side.div_ceil(4)).max(1);
        } else {
            jpeg = true;
        }
    }
}

/// The upright image, and whether it was a JPEG. An animation gives its first frame.
fn decode(bytes: Vec<u8>, limits: &Attachments) -> ImageResult<(DynamicImage, bool)> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let was_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    // The decoder may believe another part of the file than the header that was checked.
    let mut bounds = Limits::default();
    (bounds.max_image_width, bounds.max_image_height) =
        (Some(limits.max_side), Some(limits.max_side));
    reader.limits(bounds);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok((image, was_jpeg))
}

fn encode(image: &DynamicImage, jpeg: bool) -> ImageResult<(&'static str, Vec<u8>)> {
    let mut bytes = Cursor::new(Vec::new());
    let media_type = if jpeg {
        JpegEncoder::new_with_quality(&mut bytes, 85).encode_image(&image.to_rgb8())?;
        "image/jpeg"
    } else {
        image.write_to(&mut bytes, ImageFormat::Png)?;
        "image/png"
    };
    Ok((media_type, bytes.into_inner()))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn two_jobs_run_at_a_time_in_order_and_a_waiting_one_can_leave() {
        let (started, starts) = mpsc::channel();
        let (mut jobs, mut gates) = (Vec::new(), Vec::new());
        for number in 0..5 {
            let (started, (gate, wait)) = (started.clone(), mpsc::channel::<()>());
            let mut job = Box::pin(in_turn(move || (started.send(number), wait.recv())));
            assert!(job.as_mut().now_or_never().is_none());
            jobs.push(Some(job));
            gates.push(Some(gate));
        }
        assert_eq!(starts.recv().unwrap() + starts.recv().unwrap(), 1);

        // The caller of a running job leaves, and so does the first in the queue.
        (jobs[0], jobs[2]) = (None, None);
        for waiting in [4, 3] {
            assert!(jobs[waiting].as_mut().unwrap().now_or_never().is_none());
        }
        let early = starts.recv_timeout(std::time::Duration::from_millis(30));
        assert!(early.is_err(), "a job that still runs has given up its slot");
        (gates[0], gates[3], gates[4]) = (None, None, None);
        let (fourth, fifth) = (jobs[3].take().unwrap(), jobs[4].take().unwrap());
        std::assert_matches!(tokio::join!(fifth, fourth), (Ok(_), Ok(_)));
        assert_eq!(Vec::from_iter(starts.try_iter()), [3, 4]);
    }
}
