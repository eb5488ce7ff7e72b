//! Finds the blobs that a container refers to, from the layouts of its sections.

use bytemuck::pod_read_unaligned;

use super::layout::{Element, FieldType};
use super::section_table::SECTIONS;
use super::{BlobId, Container, FormatError, PacketInfo, Record};

impl Container<'_> {
    /// Returns the blobs that this container refers to directly, except for a packet's root. An id may be repeated.
    pub fn references(&self) -> Result<Vec<BlobId>, FormatError> {
        let mut ids = Vec::new();
        for section in SECTIONS.iter().filter(|section| section.kind != PacketInfo::KIND && has_blobs(section.record)) {
            let (bytes, stride) = self.section_bytes(section.kind, section.name, section.record.size())?;
            bytes.chunks_exact(stride).for_each(|record| collect_blobs(section.record, record, &mut ids));
        }
        Ok(ids)
    }
}

fn has_blobs(ty: FieldType) -> bool {
    match ty.element {
        Element::Struct(layout) => layout.fields.iter().any(|field| has_blobs(field.ty)),
        element => element == Element::Blob,
    }
}

/// Appends the ids in the value of type `ty` at the start of `bytes`, skipping [`BlobId::NONE`].
fn collect_blobs(ty: FieldType, bytes: &[u8], ids: &mut Vec<BlobId>) {
    let elements = || bytes.chunks_exact(ty.element.size()).take(ty.count);
    match ty.element {
        Element::Blob => ids.extend(elements().map(pod_read_unaligned).filter_map(BlobId::some)),
        Element::Struct(layout) => {
            for element in elements() {
                layout.fields.iter().for_each(|field| collect_blobs(field.ty, field.bytes(element), ids));
            }
        }
        _ => {}
    }
}
