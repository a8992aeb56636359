//! All of the crate's `unsafe`. Every item here is safe to call, whatever its arguments.
#![allow(unsafe_code)]

pub(crate) mod runs;
#[cfg(feature = "alloc")]
pub(crate) mod strings;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

cfg_select! {
    all(feature = "std", target_arch = "x86_64", target_feature = "sse2") => {
        pub(crate) use self::x86::with_avx2;
    }
    feature = "alloc" => {
        pub(crate) fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
    }
    _ => {}
}
