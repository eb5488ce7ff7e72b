//! Changing a checkpoint's file so that it still passes its checksums.

use std::fs;
use std::path::Path;

use farfield_shm::wire::BlobId;
use serde_json::{Value, json};

/// `change` is given the header, and the exact layer unpacked.
pub fn edit_checkpoint(file: &Path, change: impl FnOnce(&mut Value, &mut Vec<u8>)) {
    let bytes = fs::read(file).unwrap();
    let [header, _, layers] = Vec::from_iter(bytes.splitn(3, |&byte| byte == b'\n'))[..] else { panic!("no header") };
    let mut header: Value = serde_json::from_slice(header).unwrap();
    let (portable, exact) = layers.split_at(header["portable"]["bytes"].as_u64().unwrap() as usize);
    let mut exact = zstd::decode_all(exact).unwrap();
    change(&mut header, &mut exact);
    let exact = zstd::encode_all(&exact[..], 1).unwrap();
    header["exact"] = json!({"bytes": exact.len(), "hash": BlobId::of(&exact)});
    let lines = format!("{header}\n{}\n", BlobId::of(header.to_string().as_bytes()));
    fs::write(file, [lines.as_bytes(), portable, &exact].concat()).unwrap();
}

/// Has it claim a version of the physics engine that this one can make nothing of.
pub fn give_another_solver(file: &Path) {
    // The layer starts with the length of the version's name, and then that name.
    edit_checkpoint(file, |_, exact| exact[1] = b'9');
}
