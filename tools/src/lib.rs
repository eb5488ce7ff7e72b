//! The `inspect`, `ctl`, `serve` and `mirror` commands of the `farfield` program.
//!
//! Use them through that program. This crate has no public API, and its hidden items may change in any release.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod ctl;
mod failure;
#[doc(hidden)]
pub mod inspect;
mod link;
#[doc(hidden)]
pub mod net;
