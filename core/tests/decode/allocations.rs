use allocation_counter::measure;
use tokenwire_core::*;

use crate::samples::*;
use crate::support::*;

#[test]
fn a_decoder_with_a_scratch_never_allocates() {
    let generated =
        DIALECTS.map(|name| (name, generate(name, &mut fastrand::Rng::with_seed(5)).body));
    for (name, body) in recordings().into_iter().chain(generated) {
        let (mut scratch, mut events) = ([0; 4096], 0);
        let counted = measure(|| {
            let mut decoder = Decoder::with_scratch(dialect(name), &mut scratch);
            body.chunks(100).for_each(|read| decoder.feed(read, |_| events += 1));
            decoder.end(|_| events += 1);
        });
        assert_eq!((counted.count_total, events > 0), (0, true));
    }
}

#[test]
fn an_owned_delta_costs_no_allocation_amortised() {
    let body = (says("short\n") + &says(&"long".repeat(20))).repeat(5000);
    let mut deltas = 0;
    let counted = measure(|| {
        let (mut decoder, mut assembler) =
            (Decoder::new(dialect("openai-chat")), Assembler::new("r", "m"));
        for read in body.as_bytes().chunks(1400) {
            decoder.feed(read, |event| assembler.push(event, |_| deltas += 1));
        }
    });
    assert!(deltas > 10_000 && counted.count_total < 50, "{counted:?}");
}
