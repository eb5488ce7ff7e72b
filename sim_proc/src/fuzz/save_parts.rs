//! Splits a save into parts, so that any part can be edited and the hashes that depend on it recomputed.

use std::fs;
use std::path::Path;

use ciborium::Value;
use farfield_shm::wire::{BlobId, Container, ContainerKind};
use serde_json::json;
use tempfile::TempDir;

use crate::history::{Run, Save};
use crate::world::Encoded;

/// A file of the save, or a part of its checkpoint.
pub struct SavePart {
    /// Such as `world`, `cell0` or `mesh2`.
    pub name: String,
    /// Its folder, if it is a file that is named by its hash.
    folder: Option<&'static str>,
    /// The content, which is CBOR except in containers and in the exact layer.
    pub bytes: Vec<u8>,
    id: BlobId,
    compressed: Vec<u8>,
}

/// Each part comes after all that it refers to. The last three are the checkpoint's layers and its header.
pub struct SaveParts(pub Vec<SavePart>);

impl SaveParts {
    /// Makes a save of `run`, with one checkpoint and no journal.
    pub fn of(run: &Run) -> Self {
        let folder = TempDir::new().expect("there is a temporary folder");
        let save = Save::for_writing(folder.path()).expect("it is empty");
        save.write(run.snapshot(0, Some("the world began"))).expect("any world can be saved");
        let checkpoint = save.newest().expect("it has just been written");
        let layers = checkpoint.read(&folder.path().join("checkpoints")).expect("it can be read back");
        let read = |place: &str, id: BlobId| {
            let compressed =
                fs::read(folder.path().join(format!("{place}/{id}.zst"))).expect("every file that it refers to exists");
            zstd::decode_all(&compressed[..]).expect("it is intact")
        };

        let mut parts = Self(Vec::new());
        for &id in &checkpoint.blobs {
            let bytes = read("store", id);
            let kind = match Container::parse(&bytes).map(|container| container.header().kind) {
                Ok(ContainerKind::MODEL) => "model",
                Ok(ContainerKind::MESH) => "mesh",
                Ok(ContainerKind::MATERIAL) => "material",
                Ok(_) => "texture",
                Err(_) if id == checkpoint.origin.scene_blob => "scene",
                Err(_) => "layout",
            };
            parts.add(kind, Some("store"), bytes);
        }
        for &page in &checkpoint.pages {
            let page = read("cells", page);
            let cells = Encoded::cells_on(&page).expect("it is a page");
            cells.into_iter().for_each(|cell| parts.add("cell", Some("cells"), read("cells", cell)));
            parts.add("page", Some("cells"), page);
        }
        parts.add("world", None, layers.portable);
        parts.add("exact", None, layers.exact.expect("it is intact"));
        parts.add("header", None, cbor(&json!(checkpoint)));
        parts
    }

    fn add(&mut self, kind: &str, folder: Option<&'static str>, bytes: Vec<u8>) {
        let number = self.0.iter().filter(|part| part.name.starts_with(kind)).count();
        let name = if folder.is_none() || kind == "scene" { kind.into() } else { format!("{kind}{number}") };
        self.0.push(SavePart { name, folder, id: BlobId::of(&bytes), compressed: compress(&bytes), bytes });
    }

    /// Writes the save into `folder`, replacing the bytes of each part for which `changed` returns some.
    pub fn write(&self, folder: &Path, mut changed: impl FnMut(&SavePart) -> Option<Vec<u8>>) {
        let put = |place: &str, name: String, bytes: &[u8]| {
            let place = folder.join(place);
            fs::create_dir_all(&place).and_then(|()| fs::write(place.join(name), bytes)).expect("there is room");
        };
        let (mut renamed, mut checkpoint) = (Vec::<[BlobId; 2]>::new(), Vec::new());
        for part in &self.0 {
            let mut bytes = changed(part);
            if !["texture", "mesh", "exact"].iter().any(|leaf| part.name.starts_with(leaf)) {
                for &[old, new] in &renamed {
                    let bytes = bytes.get_or_insert_with(|| part.bytes.clone());
                    replace(bytes, &old.0, &new.0);
                    replace(bytes, old.to_string().as_bytes(), new.to_string().as_bytes());
                }
            }
            let bytes = bytes.filter(|bytes| *bytes != part.bytes);
            let (id, compressed) =
                bytes.as_ref().map_or((part.id, part.compressed.clone()), |it| (BlobId::of(it), compress(it)));
            match part.folder {
                Some(place) => {
                    put(place, format!("{id}.zst"), &compressed);
                    renamed.extend(bytes.map(|_| [part.id, id]));
                }
                None if part.name == "header" => checkpoint.push(bytes.unwrap_or_else(|| part.bytes.clone())),
                None => checkpoint.push(compressed),
            }
        }

        let [portable, exact, header] = &checkpoint[..] else { unreachable!("a checkpoint has three parts") };
        let header: Option<Value> = ciborium::from_reader(&header[..]).ok();
        let header = header.and_then(|header| serde_json::to_value(header).ok());
        let mut header = header.filter(serde_json::Value::is_object).unwrap_or_default();
        for (key, layer) in [("portable", portable), ("exact", exact)] {
            header[key] = json!({"bytes": layer.len(), "hash": BlobId::of(layer)});
        }
        let lines = format!("{header}\n{}\n", BlobId::of(header.to_string().as_bytes()));
        let name = format!("{:012}.checkpoint", header["entry"].as_u64().unwrap_or(0));
        put("checkpoints", name, &[lines.as_bytes(), portable, exact].concat());
        put("", "save.json".into(), br#"{"format": 1}"#);
    }
}

pub fn cbor(value: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("it is plain data");
    bytes
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).expect("any bytes compress")
}

fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) {
    for at in 0..bytes.len() {
        if bytes[at] == old[0] && bytes[at..].starts_with(old) {
            bytes[at..][..new.len()].copy_from_slice(new);
        }
    }
}
