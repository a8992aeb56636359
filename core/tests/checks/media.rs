use base64::{Engine, engine::general_purpose::STANDARD};
use tokenwire_core::{Base64, Media, MediaError};

use crate::{assert_verdicts, medley};

#[test]
fn base64_must_be_canonical() {
    assert_verdicts("canonical_base64", |text| Base64::new(text).is_ok());
    for (text, offset) in [("Zm9v\nYmFy", 4), ("Zh==", 1), ("Zg=", 3), ("Zg===", 4), ("", 0)] {
        assert_eq!(Base64::new(text), Err(MediaError::Base64 { offset }), "{text}");
    }
}

#[test]
fn canonical_means_that_encoding_the_bytes_gives_the_text_again() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let symbol = rng.alphanumeric().to_string();
        let text = medley(&mut rng, &["A", "/", "Zm9v", "=", "==", "\n", &symbol, &symbol], 5);
        let bytes = STANDARD.decode(&text).ok();
        let bytes = bytes.filter(|bytes| !bytes.is_empty() && STANDARD.encode(bytes) == text);
        assert_eq!(Base64::new(&text).is_ok(), bytes.is_some(), "{text:?}");
    }
}

#[test]
fn the_declared_type_must_match_the_bytes() {
    let check = |declared, bytes: &[u8]| Media::data(declared, STANDARD.encode(bytes)).map(drop);
    let files: [(_, &[u8]); 6] = [
        ("image/png", b"\x89PNG\r\n\x1A\n"),
        ("image/jpeg", &[0xFF, 0xD8, 0xFF].repeat(40)),
        ("image/gif", b"GIF89a"),
        ("image/webp", b"RIFF\0\0\0\0WEBPVP8 "),
        ("application/pdf", b"\xEF\xBB\xBF\r\n%PDF-1.7"),
        ("text/plain", b"hello"),
    ];
    for (declared, _) in files {
        for (actual, bytes) in files {
            let found = Some(actual).filter(|&actual| actual != "text/plain");
            let expected =
                if declared == actual { Ok(()) } else { Err(MediaError::Mismatch { found }) };
            assert_eq!(check(declared, bytes), expected, "{actual} as {declared}");
        }
    }
    let block = r#"{"type": "image", "mediaType": "image/gif", "data": "iVBORw0KGgo="}"#;
    let error = serde_json::from_str::<tokenwire_core::Block>(block).unwrap_err();
    assert!(error.to_string().contains("the data is image/png"), "{error}");
    assert_eq!(check("text/plain;base64,AAAA#", b"hello"), Err(MediaError::MediaType));
}
