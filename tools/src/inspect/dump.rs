//! A packet or blob, section by section.

use std::io::{self, BufWriter, Write};

use farfield_shm::wire::control::size_text;
use farfield_shm::wire::{
    BlobId, Container, ContainerKind, FormatError, Material, Mesh, Model, Node, Packet, RoomGraph, SectionEntry,
    Texture,
};
use serde::{Serialize, Serializer};

use super::InspectArgs;
use super::fields::Field;
use crate::failure::Failure;

const DEFAULT_LIMIT: usize = 8;
const SCOPES: [&str; 4] = ["world", "cell", "entity", "player"];

#[derive(Serialize)]
struct Dump<'a> {
    kind: &'static str,
    version: [u16; 2],
    bytes: usize,
    hash: BlobId,
    /// Why a reader would refuse it.
    damage: Option<String>,
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Section<'a> {
    kind: u32,
    record: &'static str,
    scope: &'static str,
    count: u32,
    stride: u32,
    offset: u64,
    records: Shown<'a>,
}

/// The first records of a section. They are read one at a time, as a texture has millions.
struct Shown<'a> {
    entry: SectionEntry,
    container: &'a [u8],
    limit: usize,
}

impl Shown<'_> {
    fn iter(&self) -> impl Iterator<Item = Field> {
        let SectionEntry { kind, count, stride, offset, .. } = self.entry;
        let records =
            self.container[offset as usize..][..count as usize * stride as usize].chunks(stride.max(1) as usize);
        records.take(self.limit).map(move |bytes| Field::of(kind.record(), bytes))
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// Prints all that can be read, and then fails if a reader would refuse it.
pub fn dump(bytes: &[u8], args: &InspectArgs) -> Result<(), Failure> {
    let source = args.file.as_ref().map_or("it".into(), |path| path.display().to_string());
    let refuse = |problem: &dyn std::fmt::Display| Failure::BadInput(format!("{source} can't be used: {problem}"));
    let container = Container::parse(bytes).map_err(|error| refuse(&error))?;
    let (header, limit) = (container.header(), args.limit.unwrap_or(DEFAULT_LIMIT));
    let sections = container.sections().map(|entry| Section {
        kind: entry.kind.0,
        record: entry.kind.record().map_or("unknown", |record| record.name),
        scope: SCOPES.get(entry.scope.0 as usize).unwrap_or(&"unknown"),
        count: entry.count,
        stride: entry.stride,
        offset: entry.offset,
        records: Shown { entry, container: bytes, limit },
    });
    let (kind, soundness) = validate(header.kind, bytes);
    let dump = Dump {
        kind,
        version: [header.major, header.minor],
        bytes: bytes.len(),
        hash: BlobId::of(bytes),
        damage: soundness.err().map(|error| error.to_string()),
        sections: chosen(sections.collect(), &args.section)?,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let written = if args.json {
        serde_json::to_writer(&mut out, &dump).map_err(io::Error::from).and_then(|()| writeln!(out))
    } else {
        write_text(&mut out, &dump)
    };
    written.and_then(|()| out.flush()).map_err(Failure::Output)?;
    dump.damage.map_or(Ok(()), |damage| Err(refuse(&damage)))
}

/// What it is, and what a reader of that would say to it.
fn validate(kind: ContainerKind, bytes: &[u8]) -> (&'static str, Result<(), FormatError>) {
    match kind {
        ContainerKind::PACKET => ("packet", Packet::parse(bytes).map(drop)),
        ContainerKind::NODE => ("node", Node::parse(bytes).map(drop)),
        ContainerKind::MODEL => ("model", Model::parse(bytes).map(drop)),
        ContainerKind::MESH => ("mesh", Mesh::parse(bytes).map(drop)),
        ContainerKind::MATERIAL => ("material", Material::parse(bytes).map(drop)),
        ContainerKind::TEXTURE => ("texture", Texture::parse(bytes).map(drop)),
        ContainerKind::ROOMS => ("rooms", RoomGraph::parse(bytes).map(drop)),
        _ => ("unknown", Ok(())),
    }
}

fn chosen<'a>(mut sections: Vec<Section<'a>>, names: &[String]) -> Result<Vec<Section<'a>>, Failure> {
    let is_named =
        |it: &Section<'_>, name: &String| it.record.eq_ignore_ascii_case(name) || name.parse() == Ok(it.kind);
    if let Some(name) = names.iter().find(|name| !sections.iter().any(|section| is_named(section, name))) {
        let present = Vec::from_iter(sections.iter().map(|section| section.record)).join(", ");
        return Err(Failure::BadInput(format!("it has no section \"{name:.60}\"; its sections are {present}")));
    }
    sections.retain(|section| names.is_empty() || names.iter().any(|name| is_named(section, name)));
    sections.sort_by_key(|section| section.kind);
    Ok(sections)
}

fn write_text(out: &mut impl Write, dump: &Dump<'_>) -> io::Result<()> {
    let Dump { kind, version: [major, minor], hash, .. } = dump;
    writeln!(out, "{kind}, format {major}.{minor}, {}, hash {hash}", size_text(dump.bytes as u64))?;
    for Section { kind, record, scope, count, stride, offset, records } in &dump.sections {
        writeln!(out, "\n{record} (section {kind}, {scope} scope): {count} × {stride} bytes at {offset}")?;
        records.iter().enumerate().try_for_each(|(index, field)| writeln!(out, "{index:>6}  {field:#}"))?;
        if *count as usize > records.limit {
            writeln!(out, "        and {} more; `--limit all` shows them", *count as usize - records.limit)?;
        }
    }
    Ok(())
}
