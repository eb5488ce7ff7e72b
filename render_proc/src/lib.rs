//! Farfield's stock renderer: draws a running world with wgpu, in a window or off screen.

#![forbid(unsafe_code)]
