//! Models and their images. What would be huge is only claimed.

use std::collections::BTreeSet;
use std::io::Cursor;

use farfield_shm::wire::Texture;
use image::{GrayImage, ImageFormat};
use serde_json::{Value, json};

use super::Edge::{Both, Past};
use super::{Counted, assert_names, capped, count, most, refusal_of, start, try_files, write_sparse};
use crate::harness::wait_for;
use crate::simulation::triangle_model;

/// One triangle, with some of its lists replaced. The `accessors` follow the triangle's, which is 0.
pub fn model(accessors: &[Value], lists: Value) -> Value {
    let mut model: Value = serde_json::from_str(&triangle_model(1)).unwrap();
    model["accessors"].as_array_mut().unwrap().extend_from_slice(accessors);
    model.as_object_mut().unwrap().extend(lists.as_object().unwrap().clone());
    model
}

/// An accessor with no buffer behind it, which holds zeroes.
fn zeroes(count: usize, shape: &str) -> Value {
    json!({"componentType": 5126, "count": count, "type": shape})
}

fn clip(node: usize) -> Value {
    let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    json!({"channels": [channel], "samplers": [{"input": 1, "output": 2}]})
}

/// With one clip, called `0`.
pub fn animated_model(keyframes: usize) -> Value {
    model(&[zeroes(keyframes, "SCALAR"), zeroes(keyframes, "VEC3")], json!({"animations": [clip(0)]}))
}

pub fn skinned_model(joints: usize) -> Value {
    let lists = json!({
        "animations": [clip(0)],
        "nodes": [{"mesh": 0, "skin": 0}],
        "skins": [{"joints": vec![0; joints]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 3}}]}],
    });
    model(&[zeroes(1, "SCALAR"), zeroes(1, "VEC3"), zeroes(3, "VEC4")], lists)
}

/// The triangle, `count` times over.
pub fn model_of_parts(count: usize) -> Value {
    let mesh = |parts| json!({"primitives": vec![json!({"attributes": {"POSITION": 0}}); parts]});
    let nodes = [vec![json!({"mesh": 0}); count / 256], vec![json!({"mesh": 1})]].concat();
    model(&[], json!({"meshes": [mesh(256), mesh(count % 256)], "nodes": nodes, "scenes": []}))
}

/// A primitive of points for each of the `counts`, all of which claim the triangle's buffer.
fn points(counts: &[usize]) -> Value {
    let claim = |count: &usize| json!({"bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3"});
    let primitives = Vec::from_iter((1..=counts.len()).map(|at| json!({"mode": 0, "attributes": {"POSITION": at}})));
    model(&Vec::from_iter(counts.iter().map(claim)), json!({"meshes": [{"primitives": primitives}]}))
}

/// The triangle once for each of the images, which are files.
fn textured(images: &[&str]) -> String {
    let all = |item: &dyn Fn(usize) -> Value| Value::from_iter((0..images.len()).map(item));
    let lists = json!({
        "images": all(&|at| json!({"uri": images[at]})),
        "textures": all(&|at| json!({"source": at})),
        "materials": all(&|at| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": at}}})),
        "meshes": [{"primitives": all(&|at| json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": at}))}],
    });
    model(&[zeroes(3, "VEC2")], lists).to_string()
}

pub fn png(width: usize, height: usize) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    GrayImage::new(width as u32, height as u32).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A PNG of one pixel, whose header claims more.
fn claimed_png(width: usize, height: usize) -> Vec<u8> {
    let mut bytes = png(1, 1);
    bytes[16..24].copy_from_slice([width, height].map(|side| (side as u32).to_be_bytes()).as_flattened());
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc = !bytes[12..29].iter().fold(!0_u32, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    bytes[29..33].copy_from_slice(&crc.to_be_bytes());
    bytes
}

const COUNTS: &[Counted<String>] = &[
    ("sim::MAX_MESH_PRIMITIVES", Past, |n| points(&[n]).to_string()),
    ("sim::MAX_MODEL_PRIMITIVES", Past, |n| points(&[vec![n / 8; 8], vec![n % 8]].concat()).to_string()),
    ("shm::MAX_MODEL_PARTS", Past, |n| model_of_parts(n).to_string()),
    ("sim::MAX_IMPLIED_ELEMENTS", Past, |n| {
        let meshes = json!([{"primitives": [{"mode": 0, "attributes": {"POSITION": 1}}]}]);
        model(&[zeroes(n, "VEC3")], json!({"meshes": meshes})).to_string()
    }),
    ("sim::MAX_CLIPS", Both, |n| model(&[], json!({"animations": vec![json!({}); n]})).to_string()),
    ("sim::MAX_KEYFRAMES", Past, |n| animated_model(n).to_string()),
    ("sim::MAX_BONES", Both, |n| {
        let chain = Vec::from_iter((1..n).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]));
        let lists = json!({"nodes": chain, "animations": [clip(n - 1)]});
        model(&[zeroes(1, "SCALAR"), zeroes(1, "VEC3")], lists).to_string()
    }),
    ("sim::MAX_MODEL_JOINTS", Both, |n| skinned_model(n).to_string()),
];

#[test]
fn a_count_past_its_limit_is_refused() {
    capped(128, 10, |sandbox| try_files(sandbox, "model.gltf", COUNTS));
}

#[test]
fn images_and_buffers_past_their_limits_are_refused_before_any_is_decoded() {
    capped(64, 5, |sandbox| {
        let side = count("sim::MAX_IMAGE_SIDE");
        sandbox.write("model.gltf", textured(&["wide.png"]));
        sandbox.write("wide.png", png(side, 1));
        sandbox.run(&["check", "model.gltf"]).expect(0, &[]);
        sandbox.write("wide.png", png(side + 1, 1));
        assert_names(&refusal_of(sandbox, "model.gltf"), side as f64);

        let limit = "sim::MAX_MODEL_TEXELS";
        sandbox.write("huge.png", claimed_png(side, side));
        sandbox.write("dot.png", png(1, 1));
        let images = [vec!["huge.png"; count(limit) / side / side], vec!["dot.png"]];
        sandbox.write("model.gltf", textured(&images.concat()));
        assert_names(&refusal_of(sandbox, "model.gltf"), most(limit));

        let limit = "sim::MAX_HEIGHT_MAP_PIXELS";
        sandbox.write("map.png", claimed_png(side, count(limit) / side + 1));
        sandbox.write("land.toml", "terrain.heightmap = 'map.png'");
        assert_names(&refusal_of(sandbox, "land.toml"), most(limit));

        let text = model(&[], json!({"buffers": [{"byteLength": 36, "uri": "huge.bin"}]})).to_string();
        let room = count("sim::MAX_MODEL_BYTES") - text.len();
        sandbox.write("model.gltf", text);
        write_sparse(sandbox, "huge.bin", room + 1);
        assert_names(&refusal_of(sandbox, "model.gltf"), room as f64);
    });
}

#[test]
fn a_wide_texture_is_halved_and_a_clips_long_name_is_cut() {
    capped(256, 10, |sandbox| {
        let (side, name) = (count("shm::MAX_TEXTURE_SIDE"), "x".repeat(count("shm::MAX_CLIP_NAME_BYTES")));
        sandbox.write("at.png", png(side, 1));
        sandbox.write("past.png", png(side + 1, 1));
        sandbox.write("wide.gltf", textured(&["at.png", "past.png"]));
        let mut named = animated_model(1);
        named["animations"][0]["name"] = json!(format!("{name}y"));
        sandbox.write("clip.gltf", named.to_string());
        let scene = format!("entity = [{{ model = 'wide.gltf' }}, {{ model = 'clip.gltf', animation = '{name}' }}]");
        let _world = start(sandbox, &scene);

        let widths = wait_for("both textures", || {
            let files = std::fs::read_dir(sandbox.world().folder().join("blobs")).ok()?.flatten();
            let width = |bytes: Vec<u8>| Some(Texture::parse(&bytes).ok()?.info.width as usize);
            let widths = files.filter_map(|file| width(std::fs::read(file.path()).ok()?));
            Some(BTreeSet::from_iter(widths)).filter(|widths| widths.len() == 2)
        });
        assert_eq!(widths, [side / 2, side].into());
    });
}
