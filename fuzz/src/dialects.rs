//! Every way to decode a body against the plainest, with the protocol checked on each.

include!("../../core/tests/decode/properties.rs");

pub fn check(dialect: &str, body: &[u8]) {
    let rng = &mut crate::rng_of(body);
    let mut options = any_options(rng);
    match rng.usize(..16) {
        0 => options.max_depth = rng.u16(..8),
        1 => options.max_blocks = rng.u32(..4),
        _ => {}
    }
    assert_all_ways_agree(dialect, options, body, rng);
}

/// Checks AWS frames with their checksums repaired, and now and then as they are.
pub fn check_frames(body: &[u8]) {
    if crate::rng_of(body).u8(..8) == 0 {
        check("bedrock", body);
    }
    let mut repaired = body.to_vec();
    let mut rest = &mut *repaired;
    while let Some(prelude) = rest.first_chunk_mut::<12>() {
        seal(prelude);
        let length = u32::from_be_bytes(prelude.as_chunks().0[0]) as usize;
        let Some(frame) = rest.split_off_mut(..length.max(16)) else { break };
        seal(frame);
    }
    check("bedrock", &repaired);
}

/// Makes the last four bytes the checksum of the others.
fn seal(bytes: &mut [u8]) {
    let (summed, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(summed).to_be_bytes();
}
