//! Reads replies.

/// How a wire format's replies are read.
#[derive(Debug)]
pub struct Dialect;
