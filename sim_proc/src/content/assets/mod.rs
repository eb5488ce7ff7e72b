//! Assets: the blob library, and the meshes, textures and models that go into it.

mod blob_library;
mod clip_set;
mod file_reading;
mod gltf;
mod image_decoding;
mod json_parsing;
mod mesh;
mod mipmaps;
mod proxy;
mod streamed_blobs;

pub use self::blob_library::Library;
pub(crate) use self::clip_set::ClipSet;
pub(super) use self::file_reading::{decode_text, open_file, read_file, resolve, unreadable};
pub(super) use self::gltf::ImportedModel;
pub(super) use self::gltf::{TileImport, TileModel};
pub use self::gltf::{import_model, import_model_bytes};
pub(super) use self::image_decoding::decode_image;
pub(super) use self::json_parsing::parse_json;
pub(crate) use self::mesh::Appearance;
pub(super) use self::mesh::{MeshData, count_triangles, store_material, store_model, water_material};
pub(crate) use self::mesh::{TileMesh, model_lights};
pub use self::mesh::{appearance, model_triangles};
pub(super) use self::mipmaps::{TextureKind, store_with_mipmaps};
pub use self::proxy::{ProxyMerger, ProxyPiece};
pub(super) use self::streamed_blobs::StreamedBlob;
