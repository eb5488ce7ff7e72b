//! TEMP
use crate::content::{Extent, Invalid, Library};
use farfield_shm::wire::BlobId;
use glam::{DMat3, DVec3};
#[derive(Clone, Copy)]
pub(in crate::content) struct TileImport<'a> {
    pub fetch: &'a dyn Fn(&str) -> Result<Vec<u8>, Invalid>,
    pub with_materials: bool,
}
pub(in crate::content) struct TileModel {
    pub model: BlobId,
    pub origin: DVec3,
    pub centre: DVec3,
    pub extent: Extent,
    pub warnings: Vec<String>,
}
impl TileImport<'_> {
    pub fn model(self, _: &[u8], _: DMat3, _: &Library) -> Result<Option<TileModel>, Invalid> {
        let _ = self.with_materials;
        Ok(None)
    }
}
