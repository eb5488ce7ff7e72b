//! Importing glTF 2.0 models as blobs.

mod accessor;
mod animation;
mod document;
mod draco;
mod extensions;
mod images;
mod import;
mod instancing;
mod lights;
mod material;
mod material_extensions;
mod meshopt;
mod morph;
mod nodes;
mod parts;
mod primitive;
mod resources;
mod rest_pose;
mod rig;
mod texture;
mod tile;

pub(in crate::content) use self::import::ImportedModel;
pub use self::import::{import_model, import_model_bytes};
pub(in crate::content) use self::tile::{TileImport, TileModel};
