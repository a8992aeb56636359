//! The runtime's promises, each against a misbehaving provider or loopback server.

mod cache;
mod cancellation;
mod clocks;
mod config;
mod credentials;
mod fallback;
mod headers;
mod models;
mod network;
mod pace;
mod registry;
mod retry;
#[cfg(feature = "sigv4")]
mod sigv4;
mod stores;
mod streaming;
mod support;
mod trace;
