use std::{fs, io::Cursor};

use base64::{Engine, engine::general_purpose::STANDARD};
use image::{DynamicImage, GenericImageView, ImageEncoder, ImageFormat, RgbImage};
use tokenwire::testing::{Response, Server};
use tokenwire::{Attachment, Attachments, Block, ErrorCode, Media, Message, Request, Role};

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(width: u32, height: u32) -> Vec<u8> {
    encoded(RgbImage::new(width, height), ImageFormat::Png)
}

/// A PNG whose header claims a size, with no pixels after it.
fn claiming(width: u32, height: u32) -> Vec<u8> {
    [&png(1, 1)[..16], &width.to_be_bytes(), &height.to_be_bytes()].concat()
}

fn header(width: u32, height: u32) -> Attachment {
    Attachment::bytes("image/png", claiming(width, height))
}

async fn image_of(limits: Attachments, attachment: Attachment) -> (String, Vec<u8>) {
    let blocks = limits.load([attachment]).await.unwrap();
    let [Block::Image(Media::Data(inline))] = &*blocks else { panic!() };
    (inline.media_type().into(), STANDARD.decode(inline.data()).unwrap())
}

#[tokio::test]
async fn a_file_is_known_by_its_bytes_and_passes_unchanged() {
    let directory = tempfile::tempdir().unwrap();
    let file = |bytes: &[u8]| {
        fs::write(directory.path().join("a.png"), bytes).unwrap();
        Attachment::file(directory.path().join("a.png"))
    };
    let limits = Attachments::default();
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
        let bytes = encoded(RgbImage::new(3, 2), format);
        assert_eq!(image_of(limits, file(&bytes)).await, (format.to_mime_type().into(), bytes));
    }
    let pdf = Block::Document(Media::data("application/pdf", "JVBERi0=").unwrap());
    assert_eq!(limits.load([file(b"%PDF-")]).await.unwrap(), [pdf]);
    let text = limits.load([file("\u{FEFF}a\r\n```\r\n".as_bytes())]).await.unwrap();
    assert_eq!(text, [Block::text("File \"a.png\":\n````\na\n```\n````\n")]);
    let utf16 = limits.load([file(b"\xFF\xFEa\0")]).await.unwrap_err();
    assert!(utf16.to_string().contains("UTF-8"), "{utf16}");
}

#[tokio::test]
async fn one_bad_attachment_refuses_the_batch_and_is_named() {
    use ErrorCode::{InvalidRequest, LimitExceeded, Unsupported};
    let mut limits = Attachments::default();
    (limits.max_count, limits.max_bytes, limits.max_total_bytes) = (2, 1000, 1010);
    for (bad, code, cause) in [
        (Attachment::base64("image/png", "Zh=="), InvalidRequest, "not canonical"),
        (Attachment::bytes("image/jpeg", png(1, 1)), InvalidRequest, "the data is image/png"),
        (Attachment::bytes("image/png", &png(1, 1)[..12]), InvalidRequest, "damaged"),
        (Attachment::bytes("image/png", []), InvalidRequest, "empty"),
        (Attachment::file("absent.png"), InvalidRequest, "absent.png"),
        (Attachment::bytes("image/svg+xml", "<svg/>"), Unsupported, "must be PNG"),
        (Attachment::base64("image/png", "!".repeat(2000)), LimitExceeded, "1000 bytes"),
        (Attachment::bytes("text/csv", [b','; 1000]), LimitExceeded, "in all"),
        (header(8193, 1), LimitExceeded, "8192 pixels a side"),
        (header(8001, 8000), LimitExceeded, "64000000 pixels"),
    ] {
        // The first would fail too, if anything were decoded before all had been checked.
        let error = limits.load([header(4000, 4000), bad]).await.unwrap_err();
        let message = &error.failure().message;
        assert!(message.starts_with("attachment 2") && message.contains(cause), "{message}");
        assert_eq!(error.code(), code, "{message}");
    }
    let error = limits.load([header(4000, 4000)]).await.unwrap_err();
    assert!(error.to_string().contains("cannot be decoded"), "{error}");
    let endless = std::iter::repeat(header(1, 1));
    assert_eq!(limits.load(endless).await.unwrap_err().code(), LimitExceeded);
}

#[tokio::test]
async fn an_oversized_image_is_scaled_down_upright_and_in_proportion() {
    let mut limits = Attachments::default();
    limits.scale_to_side = 50;
    let size = |bytes: &[u8]| image::load_from_memory(bytes).unwrap().dimensions();
    let wide = Attachment::base64("image/png", STANDARD.encode(png(200, 100)));
    let (media_type, bytes) = image_of(limits, wide).await;
    assert_eq!((&*media_type, size(&bytes)), ("image/png", (50, 25)));
    let (_, sliver) = image_of(limits, Attachment::bytes("image/png", png(1, 900))).await;
    assert_eq!(size(&sliver), (1, 50));

    let mut photo = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut photo);
    let quarter_turn = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.into()).unwrap();
    encoder.encode_image(&RgbImage::new(200, 100)).unwrap();
    let (media_type, bytes) = image_of(limits, Attachment::bytes("image/jpeg", photo)).await;
    assert_eq!((&*media_type, size(&bytes)), ("image/jpeg", (25, 50)));
}

#[tokio::test]
async fn a_heavy_image_is_made_to_fit_and_keeps_its_transparency() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = image::RgbaImage::from_fn(64, 64, |_, _| rng.u32(..).to_le_bytes().into());
    let mut limits = Attachments::default();
    limits.scale_to_bytes = 3000;
    let opaque = DynamicImage::from(DynamicImage::from(noise.clone()).to_rgb8());
    for (image, expected) in [(noise.into(), "image/png"), (opaque, "image/jpeg")] {
        let attachment = Attachment::bytes("image/png", encoded(image, ImageFormat::Png));
        let (media_type, bytes) = image_of(limits, attachment).await;
        assert!(media_type == expected && bytes.len() <= 3000, "{media_type} of {}", bytes.len());
    }
}

#[tokio::test]
async fn media_built_by_hand_meet_the_same_limits_before_anything_is_sent() {
    let server = Server::start([Response::chat().text("Seen").finish()]).await.unwrap();
    let builder = server.builder().settings(|settings| {
        (settings.attachments.max_bytes, settings.attachments.max_total_bytes) = (1000, 1500);
    });
    let client = builder.build().unwrap();
    let media = |kind, bytes: Vec<u8>| Media::data(kind, STANDARD.encode(bytes)).unwrap();
    let image = |width, height| Block::Image(media("image/png", claiming(width, height)));
    let table = |size| Block::Document(media("text/csv", vec![b','; size]));
    let user = |blocks: Vec<_>| Message::new(Role::User, blocks);
    let ask = || Request::new("scripted/m").message(user(vec![image(8000, 8000); 20]));
    for (blocks, cause) in [
        (vec![image(1, 1); 21], "20 at a time"),
        (vec![table(1001)], "1000 bytes"),
        (vec![table(1000), table(501)], "1500 bytes in all"),
        (vec![image(u32::MAX, u32::MAX)], "8192 pixels a side"),
        (vec![Block::tool_result("c", [image(8001, 8000)])], "64000000 pixels"),
    ] {
        let error = client.complete(ask().message(user(blocks))).await.unwrap_err().to_string();
        let expected = "LIMIT_EXCEEDED: an attachment of message 2: over the limit of";
        assert_eq!(error, format!("{expected} {cause}"));
    }
    assert_eq!(server.connections(), 0);
    // The limits are for each message, so a conversation does not run into them as it grows.
    let reply = client.complete(ask().message(user(vec![image(1, 1); 20]))).await;
    assert_eq!(reply.unwrap().text(), "Seen");
}
