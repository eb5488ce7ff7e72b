//! Checks the tables of docs/protocol.md against the section table and against a real ring.

use super::{flatten_bounds, structs};
use crate::wire::layout::{Element, FieldType, StructLayout};
use crate::wire::section_table::{SECTIONS, SectionLayout};

const PAGE: &str = include_str!("../../../../docs/protocol.md");

/// Spells a type as the page does.
fn type_name(ty: FieldType) -> String {
    let FieldType { element, count } = flatten_bounds(ty);
    let name = match element {
        Element::U8 | Element::Datum => "u8",
        Element::U16 => "u16",
        Element::U32 => "u32",
        Element::U64 => "u64",
        Element::I64 => "i64",
        Element::F32 => "f32",
        Element::F64 => "f64",
        Element::Text => "text",
        Element::Blob => "blob",
        Element::Struct(layout) => layout.name,
    };
    if count == 1 { name.into() } else { format!("{name}[{count}]") }
}

/// Returns the cells of each table row that starts with a number, between a heading and the next.
fn rows<'a>(page: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let lines = page.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.starts_with('#'));
    let cells = |line: &'a str| line.split('|').skip(1).map(|cell| cell.trim().trim_matches('`')).collect::<Vec<_>>();
    lines.map(cells).filter(|row| row.first().is_some_and(|first| first.parse::<u32>().is_ok())).collect()
}

/// Checks a section's row in the list of sections. A record that is a single value has its type in that row.
fn check_section(listed: &[Vec<&str>], section: &SectionLayout) -> Result<(), String> {
    let SectionLayout { kind, name, scope, record, containers } = *section;
    let (kind, size, scope) = (kind.0.to_string(), record.size().to_string(), scope.name().unwrap());
    let containers = Vec::from_iter(containers.iter().map(|container| container.name().unwrap())).join(", ");
    let row = listed.iter().find(|row| row.starts_with(&[&kind, name, &size, scope, &containers]));
    let expected = format!("| {kind} | `{name}` | {size} | {scope} | {containers} | |");
    let row = row.ok_or(format!("the table of sections should have this row:\n{expected}"))?;
    let is_typed = matches!(record.element, Element::Struct(_)) || row[5].split('`').next() == Some(&type_name(record));
    is_typed.then_some(()).ok_or(format!("the row of {name} should describe it as `{}`", type_name(record)))
}

/// Checks that the table under a struct's heading has exactly its fields.
fn check_struct(page: &str, layout: &StructLayout) -> Result<(), String> {
    let line = |offset: &str, ty: &str, name: &str| format!("| {offset} | {ty} | `{name}` | |\n");
    let heading = format!("### {}", layout.name);
    let found = String::from_iter(rows(page, &heading).iter().map(|row| line(row[0], row[1], row[2])));
    let fields = layout.fields.iter().map(|field| line(&field.offset.to_string(), &type_name(field.ty), field.name));
    let expected = String::from_iter(fields);
    (found == expected).then_some(()).ok_or(format!("the table under `{heading}` should have these rows:\n{expected}"))
}

fn problems(page: &str) -> Vec<String> {
    let listed = rows(page, "### Sections");
    let mut problems = Vec::from_iter(SECTIONS.iter().filter_map(|section| check_section(&listed, section).err()));
    problems.extend((listed.len() > SECTIONS.len()).then(|| "the page lists a section that doesn't exist".into()));
    problems.extend(structs().into_iter().filter_map(|layout| check_struct(page, layout).err()));
    problems
}

#[test]
fn the_protocol_page_has_every_byte_of_every_record() {
    let problems = problems(PAGE);
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn a_wrong_cell_or_a_missing_row_on_the_page_is_found() {
    for (right, wrong) in [
        ("| 8 | f32[3] | `offset` |", "| 12 | f32[3] | `offset` |"),
        ("| 8 | f32[3] | `offset` |", "| 8 | u32[3] | `offset` |"),
        ("| 8 | f32[3] | `offset` |", "| 8 | f32[3] | `scale` |"),
        ("| 18 | `Instance` | 64 |", "| 18 | `Instance` | 72 |"),
        ("| 18 | `Instance` | 64 | entity |", "| 18 | `Instance` | 64 | cell |"),
        ("| 64 | entity | packet, node |", "| 64 | entity | packet |"),
        ("| mesh | `u16[4]`", "| mesh | `u32[2]`"),
        ("| 62 | u16 | `reserved` | |\n", ""),
        ("| 56 | u8 | `uv_set` |", "| 56 | u16 | `uv_set` |"),
    ] {
        assert!(problems(&PAGE.replacen(right, wrong, 1)).len() > problems(PAGE).len(), "{wrong}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_packet_can_be_taken_from_a_real_ring_by_the_offsets_on_the_page() {
    let runtime = tempfile::tempdir().unwrap();
    let mut writer = crate::Writer::create(&crate::WorldName::default().under(&runtime)).unwrap();
    for number in 1..=5_u64 {
        writer.publish(bytemuck::bytes_of(&[number, 20, 300])).unwrap();
    }
    let segment = std::fs::read(format!("/dev/shm{}", writer.segment_name())).unwrap();
    let from = |table: &str, field: &str, start: u64| {
        let offset: u64 = rows(PAGE, table).iter().find(|row| row[2] == field).unwrap()[0].parse().unwrap();
        &segment[(start + offset) as usize..]
    };
    let word = |table, field, start| bytemuck::pod_read_unaligned::<u64>(&from(table, field, start)[..8]);

    let signature =
        [("magic", 4), ("major", 2), ("minor", 2)].map(|(field, bytes)| &from("### Segment", field, 0)[..bytes]);
    assert_eq!(signature, [&b"FARR"[..], &crate::wire::MAJOR.to_le_bytes(), &crate::wire::MINOR.to_le_bytes()]);
    let [epoch, slots, capacity, head] =
        ["epoch", "slots", "capacity", "head"].map(|field| word("### Segment", field, 0));
    assert_eq!((epoch, head), (writer.epoch(), 10));
    assert!(PAGE.contains("`128 + (n mod slots) × (64 + 8 × capacity)`"));
    let slot = 128 + 5 % slots * (64 + 8 * capacity);
    let found = ["sequence", "words", "sum", "sum_of_sums", "packet"].map(|field| word("### Slot", field, slot));
    assert_eq!(found, [10, 3, 325, 5 + 25 + 325, 5]);
}
