//! Importing classic level files: `.phd`, version 0x20.
//!
//! Rooms are drawn from the file's own faces, and their colliders are derived from its sectors.

mod cursor;
mod file;
mod import;
mod meshes;
mod sectors;

pub(super) use self::import::read_phd;
