//! An engine for worlds too big for a float: the farfield command and its supervisor.

#![forbid(unsafe_code)]
