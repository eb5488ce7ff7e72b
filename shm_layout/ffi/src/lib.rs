//! Farfield's [reader kit](farfield_shm::kit) as a C library. Its header is `shm_layout/include/farfield.h`.
//!
//! That header is the interface. Rust programs should use the kit itself, because this crate has no stable Rust API.

#![doc(hidden)]

mod boundary;
mod constants;
mod frame;
mod frame_storage;
mod input;
mod records;
mod viewer;

pub use boundary::farfield_error;
pub use constants::*;
pub use frame::*;
pub use input::*;
pub use records::*;
pub use viewer::*;

/// Returns the library's version, such as "0.1.0". A program runs with its header's version and every later one.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
