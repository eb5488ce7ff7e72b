//! Compressed meshes and images, against their plain twins and with damage.

use std::io::Cursor;
use std::path::Path;

use base64::Engine;
use farfield_shm::wire::{Material, Texture};
use farfield_sim::internals::{Library, import_model, import_model_bytes, model_triangles};
use glam::DVec3;
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::json;

use super::gltf_file::GltfFile;
use super::{corners, random, samples};

const MESHOPT: &str = "EXT_meshopt_compression";

/// A KTX2 file of 20 by 6 pixels in ETC1S, from Basis Universal's encoder. The left 8 are red, and the rest half-clear blue.
const ETC1S: &str = "\
    q0tUWCAyMLsNChoKAAAAAAEAAAAUAAAABgAAAAAAAAAAAAAAAQAAAAEAAAABAAAAaAAAADwAAACkAAAAJAAAAMgAAAAAAAAAmQAAAAAAAABhAQAA\
    AAAAAAcAAAAAAAAAAAAAAAAAAAA8AAAAAAAAAAIAOACjAQIAAwMAAAgIAAAAAAAAAAA/AAAAAAAAAAAA/////0AAPw8AAAAAAAAAAP////8fAAAA\
    S1RYd3JpdGVyAEJhc2lzIFVuaXZlcnNhbCAyLjEwAAAEAAMAMQAAAA0AAAAzAAAAAAAAAAAAAAAAAAAAAwAAAAMAAAAEAAAAHMCUAAAAAAAAMkMA\
    AkwEAAAAAAAgCw54AFMCAAAAAEBQovhBBCACQAAAAABEFR/qBKyqqqr6////V1VVVQXNwEQAAAAAAAAS4f8IATABIAAAAACAKBEQN2AAAEAQFo2G\
    gZETOKUBwAQAAAAAAAACCABOxRhsjesP";

/// Returns the tetrahedron as meshoptimizer's own encoder packs it.
fn packed(extension: &str) -> GltfFile {
    let mut file = GltfFile::tetrahedron();
    let positions: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&file.binary[..48]);
    let indices = Vec::from_iter(file.binary[48..60].iter().map(|&index| u32::from(index)));
    let streams = [
        (meshopt::encode_vertex_buffer(&positions).unwrap(), "ATTRIBUTES", 4, 12),
        (meshopt::encode_index_buffer(&indices, 4).unwrap(), "TRIANGLES", 12, 2),
    ];
    file.binary.clear();
    for (view, (bytes, mode, count, stride)) in streams.into_iter().enumerate() {
        let stored = file.view(&bytes);
        let mut source = file.json["bufferViews"][stored].clone();
        (source["mode"], source["count"], source["byteStride"]) = (mode.into(), count.into(), stride.into());
        file.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": count * stride, "extensions": {extension: source}});
    }
    file.json["buffers"]
        .as_array_mut()
        .unwrap()
        .push(json!({"byteLength": 72, "extensions": {extension: {"fallback": true}}}));
    (file.json["accessors"][1]["componentType"], file.json["extensionsRequired"]) = (5123.into(), json!([extension]));
    file
}

fn centres(mesh: &(Vec<DVec3>, Vec<[u32; 3]>)) -> Vec<DVec3> {
    corners(mesh).map(|[a, b, c]| (a + b + c) / 3.0).collect()
}

/// Returns a sample with its one buffer embedded.
fn embedded(path: &Path) -> GltfFile {
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let uri = json["buffers"][0].as_object_mut().unwrap().remove("uri").unwrap();
    let mut binary = std::fs::read(path.with_file_name(uri.as_str().unwrap())).unwrap();
    binary.resize(binary.len().next_multiple_of(4), 0);
    GltfFile { json, binary }
}

/// Returns the textured tetrahedron with an image that only an extension names.
fn with_image(extension: &str, bytes: &[u8]) -> GltfFile {
    let mut file = GltfFile::textured(&RgbaImage::new(1, 1));
    file.json["images"] = json!([{"bufferView": file.view(bytes)}]);
    file.json["textures"] = json!([{"extensions": {extension: {"source": 0}}}]);
    file.json["extensionsRequired"] = json!([extension]);
    file
}

/// Imports copies of a file with damaged bytes. Each must load, or be refused with a cure.
fn damage(original: &GltfFile, rounds: usize) {
    let (mut next, mut refused) = (random(3), 0);
    for _ in 0..rounds {
        let mut file = original.clone();
        for _ in 0..1 + next(3) {
            file.binary[next(original.binary.len())] = next(256) as u8;
        }
        if let Err(refusal) = import_model_bytes(&file.glb(), &Library::default()) {
            assert!(refusal.to_string().contains("help: "), "{refusal}");
            refused += 1;
        }
    }
    assert!(refused > 0);
}

#[test]
fn a_meshopt_model_matches_its_plain_twin() {
    let solid = |(model, library)| model_triangles(model, &library).unwrap();
    let plain = solid(GltfFile::tetrahedron().import());
    for extension in [MESHOPT, "KHR_meshopt_compression"] {
        let unpacked = solid(packed(extension).import());
        assert_eq!((centres(&unpacked), super::volume(&unpacked)), (centres(&plain), super::volume(&plain)));
    }
}

#[test]
fn a_meshopt_view_that_lies_is_refused() {
    for (key, value, expected) in [
        ("count", json!(100_000_000), "can't hold 100000000 elements"),
        ("count", json!(4_000_000_000_u32), "the limit leaves room"),
        ("byteStride", json!(0), "can't hold"),
        ("byteLength", json!(9), "truncated or damaged"),
        ("byteOffset", json!(u64::MAX), "runs past its buffer"),
        ("filter", json!("QUATERNION"), "doesn't suit"),
        ("mode", json!("OTHER"), "unknown variant"),
    ] {
        let mut file = packed(MESHOPT);
        file.json["bufferViews"][0]["extensions"][MESHOPT][key] = value;
        let refusal = file.refusal();
        assert!(
            refusal.problem().contains(expected) && refusal.problem().contains("bufferViews[0]"),
            "{key}: {refusal}"
        );
    }
    damage(&packed(MESHOPT), 2_000);
    for filter in ["OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] {
        let (mut file, mut next) = (packed(MESHOPT), random(5));
        let mut noise = Vec::from_iter((0..4_096).map(|_| [0; 4].map(|_| next(1 << 16) as u16)));
        noise[..4].copy_from_slice(&[[0; 4], [u16::MAX; 4], [1 << 15; 4], [1; 4]]);
        let stored = file.view(&meshopt::encode_vertex_buffer(&noise).unwrap());
        let mut source = file.json["bufferViews"][stored].clone();
        (source["mode"], source["filter"]) = ("ATTRIBUTES".into(), filter.into());
        (source["count"], source["byteStride"]) = (noise.len().into(), 8.into());
        file.json["bufferViews"][0]["extensions"][MESHOPT] = source;
        file.json["accessors"][0]["componentType"] = 5123.into();
        file.import();
    }
}

#[test]
fn draco_models_match_their_plain_twins() {
    let Some((plain, packed)) = samples("gltf").zip(samples("gltf-extensions")) else { return };
    let morphs = packed.join("MorphPrimitivesTest");
    for twins in [
        [
            plain.join("RiggedFigure/glTF-Binary/RiggedFigure.glb"),
            packed.join("RiggedFigure/glTF-Draco/RiggedFigure.gltf"),
        ],
        [morphs.join("glTF-Binary/MorphPrimitivesTest.glb"), morphs.join("glTF-Draco/MorphPrimitivesTest.gltf")],
    ] {
        let library = Library::default();
        let [plain, unpacked] =
            twins.map(|path| centres(&model_triangles(import_model(path, &library).unwrap(), &library).unwrap()));
        assert_eq!(plain.len(), unpacked.len());
        assert!(plain.iter().all(|centre| unpacked.iter().any(|other| other.distance(*centre) < 2e-3)));
    }
}

#[test]
fn draco_data_that_is_damaged_or_larger_than_declared_is_refused() {
    let Some(folder) = samples("gltf-extensions") else { return };
    let mut file = embedded(&folder.join("RiggedFigure/glTF-Draco/RiggedFigure.gltf"));
    damage(&file, 2_000);
    let indices = file.primitive()["indices"].as_u64().unwrap() as usize;
    file.json["accessors"][indices]["count"] = 30.into();
    assert!(file.refusal().problem().contains("larger than it declares"), "{}", file.refusal());
}

#[test]
fn a_webp_image_gives_the_same_model_as_its_png() {
    let pattern = RgbaImage::from_fn(8, 4, |x, y| Rgba([30 * x as u8, 60 * y as u8, 7, 255]));
    for image in [pattern, RgbaImage::from_pixel(1024, 1024, Rgba([9, 9, 9, 255]))] {
        let mut webp = Cursor::new(Vec::new());
        image.write_to(&mut webp, ImageFormat::WebP).unwrap();
        assert_eq!(with_image("EXT_texture_webp", webp.get_ref()).import().0, GltfFile::textured(&image).import().0);
    }
}

#[test]
fn a_ktx2_image_is_decoded_unless_its_header_lies() {
    let Some(folder) = samples("gltf-extensions") else { return };
    let bytes =
        std::fs::read(folder.join("AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp_normalbump.ktx2")).unwrap();
    let (part, library) = with_image("KHR_texture_basisu", &bytes).first_part();
    let texture =
        library.get(Material::parse(&library.get(part.material).unwrap()).unwrap().normal_map.texture).unwrap();
    let (_, _, mean) = Texture::parse(&texture).unwrap().mips().last().unwrap();
    let mean: [u8; 4] = bytemuck::cast(mean.get(0).unwrap());
    assert!(mean[0].abs_diff(128) < 8 && mean[1].abs_diff(128) < 8 && mean[2] > 240, "a normal map averages {mean:?}");

    for (at, expected) in [(23, "too large"), (101, "its length doesn't suit"), (87, "damaged")] {
        let mut bytes = bytes.clone();
        bytes[at] = 0x7f;
        let refusal = with_image("KHR_texture_basisu", &bytes).refusal();
        assert!(refusal.problem().contains(expected), "{at}: {refusal}");
    }
    for length in [16, 60, 200, bytes.len() / 2] {
        assert!(with_image("KHR_texture_basisu", &bytes[..length]).refusal().problem().contains("damaged"));
    }
}

#[test]
fn an_etc1s_image_keeps_its_colours_and_alpha() {
    let file = with_image("KHR_texture_basisu", &base64::engine::general_purpose::STANDARD.decode(ETC1S).unwrap());
    let (part, library) = file.first_part();
    let map = Material::parse(&library.get(part.material).unwrap()).unwrap().base_color_map;
    let bytes = library.get(map.texture).unwrap();
    let (width, height, texels) = Texture::parse(&bytes).unwrap().mips().next().unwrap();
    assert_eq!((width, height), (20, 6));
    for (index, texel) in texels.iter().map(bytemuck::cast::<_, [u8; 4]>).enumerate() {
        let expected = if index % 20 < 8 { [230, 40, 20, 255] } else { [20, 60, 220, 128] };
        assert!(
            texel.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 10),
            "{index}: {texel:?}"
        );
    }
    damage(&file, 2_000);
}
