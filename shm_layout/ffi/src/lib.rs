//! Farfield's [reader kit](farfield_shm::kit) as a C library. Its header is `shm_layout/include/farfield.h`.
//!
//! That header is the interface. Rust programs use the kit itself, and nothing here is promised to them.

#![doc(hidden)]

mod constants;
mod frame;
mod guard;
mod input;
mod records;
mod store;
mod viewer;

pub use constants::*;
pub use frame::*;
pub use guard::farfield_error;
pub use input::*;
pub use records::*;
pub use viewer::*;

/// The library's release, such as "0.1.0". A program runs with its header's release and with every later one.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
