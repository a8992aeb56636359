//! What the compiler says about a faulty spec. `TRYBUILD=overwrite` renews the snapshots.

#[test]
fn each_mistake_is_named_at_its_token_with_a_way_to_mend_it() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
