//! The samples of the spec's pages, with no `std`, no `alloc` and only the core.
#![no_std]

extern crate tokenwire_core as tokenwire;

include!(concat!(env!("OUT_DIR"), "/samples.rs"));
