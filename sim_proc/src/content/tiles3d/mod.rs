//! 3D Tiles 1.0 and 1.1, from a folder.
//!
//! Importing checks every file, measures every content and copies it into the library's streamed blobs. So the bounding
//! volumes that a tileset declares are never needed, and a save needs none of its files.

mod content;
mod feature_table;
mod folder;
mod implicit;
mod import;
mod manifest;
mod subtree;
mod tree;

pub(crate) use self::content::ContentInstance;
pub(super) use self::import::import_tileset;
pub(crate) use self::tree::{TileTree, Tileset};
