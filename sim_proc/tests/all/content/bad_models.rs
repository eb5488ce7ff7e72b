//! Damaged and hostile models are refused, with the reason.

use farfield_shm::wire::{Mesh, Model};
use farfield_sim::internals::{Library, import_model, import_model_bytes};
use image::RgbaImage;
use serde_json::{Value, json};

use super::gltf_file::GltfFile;
use super::random;

fn textured() -> GltfFile {
    GltfFile::textured(&RgbaImage::new(4, 4))
}

#[test]
fn each_fault_is_named() {
    let cases = [
        ("/accessors/0/count", json!(3), "index 3, which is out of range for 3 vertices"),
        ("/accessors/0/count", json!(1_u64 << 62), "run past the end of `bufferViews[0]`"),
        ("/accessors/1/count", json!(u64::MAX), "triangles, lines or points"),
        ("/accessors/1", json!({"count": 9_000_000, "componentType": 5125, "type": "SCALAR"}), "without a buffer view"),
        ("/accessors/2/count", json!(2), "TEXCOORD_0` has fewer elements"),
        ("/accessors/0/type", json!("MAT4"), "doesn't suit it"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "runs past its buffer"),
        ("/buffers/0/byteLength", json!(1_u64 << 40), "truncated"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "`accessors[7]`, an index out of range"),
        ("/meshes/0/primitives/0/material", json!(1), "`materials[1]`, an index out of range"),
        ("/meshes/0/primitives/0/mode", json!(9), "mode` is unknown"),
        ("/meshes/0/primitives", json!([]), "nothing to draw"),
        ("/nodes", json!([{"children": [1]}, {"children": [0], "mesh": 0}]), "`nodes[0]` is in a cycle"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e60, 1, 1]}), "too large"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e20, 1, 1]}), "too far"),
        ("/bufferViews/2/byteLength", json!(40), "`images[0]`, which is truncated or damaged"),
        ("/asset/version", json!("1.0"), "is glTF 1.0"),
    ];
    for (pointer, value, expected) in cases {
        let mut file = GltfFile::textured(&RgbaImage::new(4, 4));
        file.primitive()["mode"] = 4.into();
        *file.json.pointer_mut(pointer).unwrap() = value;
        let refusal = file.refusal();
        assert!(refusal.problem().contains(expected), "{pointer}: {refusal}");
    }
}

#[test]
fn a_required_extension_is_refused_by_name_before_anything_else() {
    let mut file = GltfFile::tetrahedron();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "EXT_texture_avif"]);
    file.json["accessors"] = json!("laid out as only the extension knows");
    let refusal = file.refusal();
    assert!(refusal.problem().contains("extension EXT_texture_avif, which"), "{refusal}");
}

#[test]
fn a_nan_position_is_refused() {
    let mut file = GltfFile::tetrahedron();
    file.binary[12..16].copy_from_slice(&f32::NAN.to_le_bytes());
    assert!(file.refusal().problem().contains("NaN or infinite at vertex 1"));
}

#[test]
fn nodes_that_would_multiply_without_end_are_refused() {
    let mut file = GltfFile::tetrahedron();
    let doubling = (1..=64).map(|next| json!({"children": [next, next]}));
    file.json["nodes"] = doubling.chain([json!({"mesh": 0})]).collect();
    assert!(file.refusal().problem().contains("two parents"));
}

#[test]
fn a_very_deep_tree_does_not_overflow_the_stack() {
    let mut file = GltfFile::tetrahedron();
    let chain = (1..=30_000).map(|next| json!({"children": [next], "translation": [1, 0, 0]}));
    file.json["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    assert_eq!(file.first_part().0.model_from_mesh[12], 30_000.0);
}

#[test]
fn every_truncation_is_refused_as_one() {
    let (glb, text) = (textured().glb(), textured().text(None));
    for bytes in [&glb[..], text.as_bytes()] {
        for length in (4..bytes.len()).step_by(7) {
            let refusal = import_model_bytes(&bytes[..length], &Library::default()).unwrap_err();
            assert!(refusal.problem().contains("truncated"), "at {length}: {refusal}");
        }
    }
}

#[test]
fn a_missing_short_or_remote_buffer_is_named() {
    let (file, folder) = (GltfFile::tetrahedron(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("short.bin"), &file.binary[..20]).unwrap();
    let cases = [
        ("shrot.bin", "did you mean `short.bin`?"),
        ("short.bin", "`short.bin`, which is truncated"),
        ("https://example.invalid/a.bin", "not a file beside the model"),
        (".", "it is a folder"),
    ];
    for (uri, expected) in cases {
        std::fs::write(folder.path().join("a.gltf"), file.text(Some(uri))).unwrap();
        let refusal = import_model(folder.path().join("a.gltf"), &Library::default()).unwrap_err().summary();
        assert!(refusal.contains("a.gltf") && refusal.contains(expected), "{refusal}");
    }
}

pub fn pointers(value: &Value, path: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(keys) => keys.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => return found.push(path.to_owned()),
    };
    children.into_iter().for_each(|(key, child)| pointers(child, &format!("{path}/{key}"), found));
}

#[test]
fn mutated_models_are_refused_or_give_small_valid_blobs() {
    let (mut original, mut leaves, mut next) = (textured(), Vec::new(), random(1));
    let sparse = json!({"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}});
    (original.json["accessors"][0]["sparse"], original.json["accessors"][0]["byteOffset"]) = (sparse, 0.into());
    (original.json["bufferViews"][0]["byteStride"], original.primitive()["mode"]) = (12.into(), 4.into());
    original.json["nodes"] = json!([{"children": [1], "scale": [1, 2, 3]}, {"mesh": 0, "rotation": [0, 0, 0, 1]}]);
    pointers(&original.json, "", &mut leaves);
    let odd =
        json!([0, 1, 2, 3, 5, 6, 255, 5120, 5123, 5126, 4_294_967_295_u32, u64::MAX, -1, 1e300, null, "VEC4", []]);
    let mut accepted = 0;
    for round in 0..3_000 {
        let (mut file, library) = (original.clone(), Library::default());
        for _ in 0..round % 3 {
            *file.json.pointer_mut(&leaves[next(leaves.len())]).unwrap() = odd[next(17)].clone();
        }
        let mut bytes = file.glb();
        for _ in 0..usize::from(round % 3 == 0) * (1 + next(3)) {
            let at = next(bytes.len());
            bytes[at] = next(256) as u8;
        }
        match import_model_bytes(&bytes, &library) {
            Err(refusal) => assert!(refusal.to_string().contains("help: "), "{refusal}"),
            Ok(model) => {
                accepted += 1;
                assert!(library.closure([model]).iter().all(|&id| library.get(id).unwrap().len() < 1 << 16));
                let model = library.get(model).unwrap();
                let model = Model::parse(&model).unwrap();
                assert!(model.info.bounds.min.is_finite() && model.info.bounds.max.is_finite());
                assert!(model.parts.iter().all(|part| Mesh::parse(&library.get(part.mesh).unwrap()).is_ok()));
            }
        }
    }
    assert!((100..2_900).contains(&accepted), "{accepted} were accepted, so one outcome is hardly tested");
}
