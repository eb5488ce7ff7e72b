//! Tools that look into and drive a running Farfield world.

#![forbid(unsafe_code)]
