//! The reader kit: from a running world to what a renderer draws.

#[doc(hidden)]
pub mod scene;
