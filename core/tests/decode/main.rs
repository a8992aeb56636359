//! The decoder, on the faults of real traffic and on input that no one has sent yet.

mod allocations;
mod assembler;
mod calls;
mod crowds;
mod dialects;
mod endings;
mod framing;
mod grammar;
mod json;
mod limits;
mod memory;
mod properties;
mod protocol;
mod reasoning;
mod samples;
mod sse;
mod support;
