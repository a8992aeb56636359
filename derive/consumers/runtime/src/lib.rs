//! The samples of the spec's pages, with `tokenwire` as the only dependency.

include!(concat!(env!("OUT_DIR"), "/samples.rs"));
