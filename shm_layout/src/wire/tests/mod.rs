//! Tests of the section table, and of the other descriptions of the format that must agree with it.

mod generated_layouts;
mod protocol_page;

use super::layout::{Element, FieldType, StructLayout, WireType};
use super::section_table::SECTIONS;
use super::{
    Bounds, ContainerKind, Encoder, FormatError, Header, Packet, PacketInfo, SectionEntry, SectionLayout, Texel,
};

/// The structs that start every container, which belong to no section.
const HEADERS: [FieldType; 2] = [Header::TYPE, SectionEntry::TYPE];

/// The protocol page and numpy treat a bounding box as an array of six numbers.
fn flatten_bounds(ty: FieldType) -> FieldType {
    if ty == Bounds::TYPE { <[f32; 6]>::TYPE } else { ty }
}

fn struct_of(ty: FieldType) -> Option<&'static StructLayout> {
    if let Element::Struct(layout) = ty.element { Some(layout) } else { None }
}

/// Returns the structs that are fields of records, each after those that it contains. `view` maps each field's type.
fn nested_structs(view: fn(FieldType) -> FieldType) -> Vec<&'static StructLayout> {
    fn visit(ty: FieldType, view: fn(FieldType) -> FieldType, found: &mut Vec<&'static StructLayout>) {
        for field in struct_of(ty).into_iter().flat_map(|layout| layout.fields) {
            visit(view(field.ty), view, found);
            let new = struct_of(view(field.ty)).filter(|layout| !found.contains(layout));
            found.extend(new);
        }
    }
    let mut found = Vec::new();
    SECTIONS.iter().for_each(|section| visit(section.record, view, &mut found));
    found
}

/// Returns every struct that has a table on the protocol page.
fn structs() -> Vec<&'static StructLayout> {
    let records = HEADERS.into_iter().chain(SECTIONS.iter().map(|section| section.record));
    records.filter_map(struct_of).chain(nested_structs(flatten_bounds)).collect()
}

#[test]
fn the_fields_of_each_struct_cover_it_exactly() {
    for layout in structs() {
        let end = layout.fields.iter().fold(0, |end, field| {
            assert_eq!(field.offset, end, "{}.{}", layout.name, field.name);
            end + field.ty.size()
        });
        assert_eq!(end, layout.size, "{}", layout.name);
    }
}

#[test]
fn a_packet_is_rejected_if_any_of_its_sections_is_narrower_than_its_record() {
    let info = PacketInfo { tick_seconds: 0.5, cell_size_log2: 8, ..PacketInfo::default() };
    let template =
        Encoder::new(ContainerKind::PACKET, 2).section(&[info]).section(&[Texel::default()]).finish().to_vec();
    for section in SectionLayout::all_in(ContainerKind::PACKET).skip(1) {
        let parse_with_stride = |stride: usize| {
            let entry =
                SectionEntry { kind: section.kind, scope: section.scope, count: 0, stride: stride as u32, offset: 0 };
            let mut bytes = template.clone();
            bytes[size_of::<Header>() + size_of::<SectionEntry>()..][..size_of::<SectionEntry>()]
                .copy_from_slice(bytemuck::bytes_of(&entry));
            Packet::parse(&bytes).map(drop)
        };
        assert_eq!(parse_with_stride(section.record.size()), Ok(()), "{}", section.name);
        let narrow = parse_with_stride(section.record.size() - 1);
        assert!(matches!(narrow, Err(FormatError::Damaged { place, .. }) if place == section.name), "{narrow:?}");
    }
}
