//! Importing glTF 2.0 models as blobs.

mod accessor;
mod animation;
mod document;
mod import;
mod material;
mod nodes;
mod primitive;
mod resources;
mod rig;
mod texture;
mod tile;
pub(in crate::content) use self::tile::{TileImport, TileModel};

pub(in crate::content) use self::import::ImportedModel;
pub use self::import::{import_model, import_model_bytes};
