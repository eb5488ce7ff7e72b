//! Holds docs/protocol.md against the records: each documented field is written at its documented
//! offset, and must come out of the Rust struct under its documented name.

use std::fmt::Debug;

use bytemuck::{Pod, pod_read_unaligned};

use super::section::layouts;
use super::{Header, SectionEntry, TextureUse};

const PAGE: &str = include_str!("../../../docs/protocol.md");

pub(super) struct Layout {
    name: &'static str,
    size: usize,
    /// Prints the record that has these bytes, with a line for each number.
    print: fn(&[u8]) -> String,
}

impl Layout {
    pub fn of<T: Pod + Debug>(name: &'static str) -> Self {
        Self { name, size: size_of::<T>(), print: |bytes| format!("{:#?}", pod_read_unaligned::<T>(bytes)) }
    }

    /// The field that changes when `bytes` are put at `offset`, and the one line of it that does.
    fn probe(&self, offset: usize, bytes: &[u8]) -> Option<(String, String)> {
        let mut record = vec![0; self.size];
        let before = (self.print)(&record);
        record.get_mut(offset..offset + bytes.len())?.copy_from_slice(bytes);
        let (after, mut field, mut changes) = ((self.print)(&record), "", Vec::new());
        for (was, is) in before.lines().zip(after.lines()) {
            if let Some((name, _)) =
                is.strip_prefix("    ").filter(|rest| !rest.starts_with(' ')).and_then(|rest| rest.split_once(':'))
            {
                field = name;
            }
            changes.extend((was != is).then(|| (field.to_owned(), is.to_owned())));
        }
        changes.pop().filter(|_| changes.is_empty())
    }

    /// Checks one field, and gives the offset at which it ends.
    fn check_field(&self, mut offset: usize, kind: &str, field: &str) -> Result<usize, String> {
        if kind == "TextureUse" {
            let found = self.probe(offset, &[0xab; 32]).is_some_and(|(name, _)| name == field);
            return found
                .then_some(offset + size_of::<TextureUse>())
                .ok_or(format!("{}.{field} is misplaced", self.name));
        }
        let (element, count) = kind.trim_end_matches(']').split_once('[').unwrap_or((kind, "1"));
        let (bytes, shown) = sample(element).ok_or(format!("{}.{field} has the unknown type {kind}", self.name))?;
        for _ in 0..count.parse::<usize>().map_err(|error| error.to_string())? {
            match self.probe(offset, &bytes) {
                Some((name, line)) if name == field && line.contains(&shown) => offset += bytes.len(),
                found => return Err(format!("{}.{field} is not {kind} at {offset}: found {found:?}", self.name)),
            }
        }
        Ok(offset)
    }

    /// Checks that the table under its heading accounts for every byte.
    fn check(&self, page: &str) -> Result<(), String> {
        let mut end = 0;
        for row in rows(page, &format!("### {}", self.name)) {
            if row[0].parse() != Ok(end) {
                return Err(format!(
                    "{}.{} is said to be at {}, and follows a field that ends at {end}",
                    self.name, row[2], row[0]
                ));
            }
            end = self.check_field(end, row[1], row[2])?;
        }
        (end == self.size)
            .then_some(())
            .ok_or(format!("the page has {end} of the {} bytes of {}", self.size, self.name))
    }
}

/// The bytes of a value that no other type prints alike, and how it prints.
fn sample(kind: &str) -> Option<(Vec<u8>, String)> {
    macro_rules! of {
        ($value:expr) => {
            Some(($value.to_le_bytes().into(), format!(" {},", $value)))
        };
    }
    match kind {
        "u8" | "text" => of!(u8::MAX),
        "u16" => of!(u16::MAX),
        "u32" => of!(u32::MAX),
        "u64" => of!(u64::MAX),
        "i16" => of!(i16::MIN),
        "i32" => of!(i32::MIN),
        "i64" => of!(i64::MIN),
        "f32" => of!(1.7_f32),
        "f64" => of!(1.7_f64),
        "blob" => Some((vec![0xab; 32], "abababababab".into())),
        _ => None,
    }
}

/// The cells of each row that starts with a number, between a heading and the next.
fn rows<'a>(page: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let lines = page.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.starts_with('#'));
    let cells = |line: &'a str| line.split('|').skip(1).map(|cell| cell.trim().trim_matches('`')).collect::<Vec<_>>();
    lines.map(cells).filter(|row| row.first().is_some_and(|first| first.parse::<u32>().is_ok())).collect()
}

fn problems(page: &str) -> Vec<String> {
    let (listed, mut problems) = (rows(page, "### Sections"), Vec::new());
    for (kind, scope, layout) in layouts() {
        let scope = ["world", "cell", "entity", "player"][scope.0 as usize];
        let (kind, size) = (kind.0.to_string(), layout.size.to_string());
        let Some(row) = listed.iter().find(|row| row[..4] == [&kind, layout.name, &size, scope]) else {
            problems.push(format!("the table of sections lacks | {kind} | `{}` | {size} | {scope} |", layout.name));
            continue;
        };
        // A record that is one bare value has its type in that table, and no table of its own.
        if (layout.print)(&vec![0; layout.size]).starts_with(&format!("{}(", layout.name)) {
            let end = layout.check_field(0, row[5].split('`').next().unwrap_or_default(), "");
            problems.extend((end != Ok(layout.size)).then(|| format!("{} is not {}: {end:?}", layout.name, row[5])));
        } else {
            problems.extend(layout.check(page).err());
        }
    }
    let others = [
        Layout::of::<Header>("Header"),
        Layout::of::<SectionEntry>("SectionEntry"),
        Layout::of::<TextureUse>("TextureUse"),
    ];
    problems.extend(others.iter().filter_map(|layout| layout.check(page).err()));
    problems.extend((listed.len() > layouts().len()).then(|| "the page lists a section that doesn't exist".into()));
    problems
}

#[test]
fn the_protocol_page_has_every_byte_of_every_record() {
    assert_eq!(problems(PAGE), [""; 0]);
}

#[test]
fn a_wrong_offset_type_name_or_size_on_the_page_is_found() {
    for (right, wrong) in [
        ("| 8 | f32[3] | `offset` |", "| 12 | f32[3] | `offset` |"),
        ("| 8 | f32[3] | `offset` |", "| 8 | u32[3] | `offset` |"),
        ("| 8 | f32[3] | `offset` |", "| 8 | f32[3] | `scale` |"),
        ("| 18 | `Instance` | 64 |", "| 18 | `Instance` | 72 |"),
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
    let word = |table, field, start| pod_read_unaligned::<u64>(&from(table, field, start)[..8]);

    let signature =
        [("magic", 4), ("major", 2), ("minor", 2)].map(|(field, bytes)| &from("### Segment", field, 0)[..bytes]);
    assert_eq!(signature, [&b"FARR"[..], &super::MAJOR.to_le_bytes(), &super::MINOR.to_le_bytes()]);
    let [epoch, slots, capacity, head] =
        ["epoch", "slots", "capacity", "head"].map(|field| word("### Segment", field, 0));
    assert_eq!((epoch, head), (writer.epoch(), 10));
    assert!(PAGE.contains("`128 + (n mod slots) × (64 + 8 × capacity)`"));
    let slot = 128 + 5 % slots * (64 + 8 * capacity);
    let found = ["sequence", "words", "sum", "sum_of_sums", "packet"].map(|field| word("### Slot", field, slot));
    assert_eq!(found, [10, 3, 325, 5 + 25 + 325, 5]);
}
