//! Prints a packet or blob, section by section.

use std::io::{self, BufWriter, Write};

use farfield_shm::wire::control::size_text;
use farfield_shm::wire::{
    BlobId, Container, ContainerKind, FormatError, Material, Mesh, Model, Node, Packet, RoomGraph, SectionEntry,
    SectionLayout, Texture,
};
use serde::{Serialize, Serializer};

use super::InspectArgs;
use super::value::Value;
use crate::failure::Failure;

const DEFAULT_LIMIT: usize = 8;

#[derive(Serialize)]
struct ContainerDump<'a> {
    kind: &'static str,
    version: [u16; 2],
    bytes: usize,
    hash: BlobId,
    /// The reason why a reader would reject the container, if it would.
    damage: Option<String>,
    sections: Vec<SectionDump<'a>>,
}

#[derive(Serialize)]
struct SectionDump<'a> {
    kind: u32,
    record: &'static str,
    scope: &'static str,
    count: u32,
    stride: u32,
    offset: u64,
    records: FirstRecords<'a>,
}

/// The first records of a section. They are decoded one at a time, because a texture has millions.
struct FirstRecords<'a> {
    entry: SectionEntry,
    container: &'a [u8],
    limit: usize,
}

impl FirstRecords<'_> {
    fn iter(&self) -> impl Iterator<Item = Value> {
        let SectionEntry { kind, count, stride, offset, .. } = self.entry;
        let records =
            self.container[offset as usize..][..count as usize * stride as usize].chunks(stride.max(1) as usize);
        let layout = SectionLayout::of(kind);
        records.take(self.limit).map(move |bytes| Value::of_record(layout, bytes))
    }
}

impl Serialize for FirstRecords<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// Prints all that can be read, and then fails if a reader would reject the container.
pub fn dump(bytes: &[u8], args: &InspectArgs) -> Result<(), Failure> {
    let source = args.file.as_ref().map_or("it".into(), |path| path.display().to_string());
    let bad_input = |problem: &dyn std::fmt::Display| Failure::BadInput(format!("{source} can't be used: {problem}"));
    let container = Container::parse(bytes).map_err(|error| bad_input(&error))?;
    let (header, limit) = (container.header(), args.limit.unwrap_or(DEFAULT_LIMIT));
    let sections = container.sections().map(|entry| SectionDump {
        kind: entry.kind.0,
        record: SectionLayout::of(entry.kind).map_or("unknown", |layout| layout.name),
        scope: entry.scope.name().unwrap_or("unknown"),
        count: entry.count,
        stride: entry.stride,
        offset: entry.offset,
        records: FirstRecords { entry, container: bytes, limit },
    });
    let dump = ContainerDump {
        kind: header.kind.name().unwrap_or("unknown"),
        version: [header.major, header.minor],
        bytes: bytes.len(),
        hash: BlobId::of(bytes),
        damage: validate(header.kind, bytes).err().map(|error| error.to_string()),
        sections: select_sections(sections.collect(), &args.section)?,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let written = if args.json {
        serde_json::to_writer(&mut out, &dump).map_err(io::Error::from).and_then(|()| writeln!(out))
    } else {
        write_text(&mut out, &dump)
    };
    written.and_then(|()| out.flush()).map_err(Failure::Output)?;
    dump.damage.map_or(Ok(()), |damage| Err(bad_input(&damage)))
}

/// Validates a container as a reader of its kind would. A reader skips an unknown kind.
fn validate(kind: ContainerKind, bytes: &[u8]) -> Result<(), FormatError> {
    match kind {
        ContainerKind::PACKET => Packet::parse(bytes).map(drop),
        ContainerKind::NODE => Node::parse(bytes).map(drop),
        ContainerKind::MODEL => Model::parse(bytes).map(drop),
        ContainerKind::MESH => Mesh::parse(bytes).map(drop),
        ContainerKind::MATERIAL => Material::parse(bytes).map(drop),
        ContainerKind::TEXTURE => Texture::parse(bytes).map(drop),
        ContainerKind::ROOMS => RoomGraph::parse(bytes).map(drop),
        _ => Ok(()),
    }
}

/// Keeps the sections that `--section` names, or all of them if it names none, sorted by kind.
fn select_sections<'a>(mut sections: Vec<SectionDump<'a>>, names: &[String]) -> Result<Vec<SectionDump<'a>>, Failure> {
    let is_named =
        |it: &SectionDump<'_>, name: &String| it.record.eq_ignore_ascii_case(name) || name.parse() == Ok(it.kind);
    if let Some(name) = names.iter().find(|name| !sections.iter().any(|section| is_named(section, name))) {
        let present = Vec::from_iter(sections.iter().map(|section| section.record)).join(", ");
        return Err(Failure::BadInput(format!("it has no section \"{name:.60}\"; its sections are {present}")));
    }
    sections.retain(|section| names.is_empty() || names.iter().any(|name| is_named(section, name)));
    sections.sort_by_key(|section| section.kind);
    Ok(sections)
}

fn write_text(out: &mut impl Write, dump: &ContainerDump<'_>) -> io::Result<()> {
    let ContainerDump { kind, version: [major, minor], hash, .. } = dump;
    writeln!(out, "{kind}, format {major}.{minor}, {}, hash {hash}", size_text(dump.bytes as u64))?;
    for SectionDump { kind, record, scope, count, stride, offset, records } in &dump.sections {
        writeln!(out, "\n{record} (section {kind}, {scope} scope): {count} × {stride} bytes at {offset}")?;
        records.iter().enumerate().try_for_each(|(index, value)| writeln!(out, "{index:>6}  {value:#}"))?;
        if *count as usize > records.limit {
            writeln!(out, "        and {} more; `--limit all` shows them", *count as usize - records.limit)?;
        }
    }
    Ok(())
}
