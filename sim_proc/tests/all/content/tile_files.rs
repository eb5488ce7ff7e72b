//! Writes small 3D Tiles tilesets.

use serde_json::{Value, json};

fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
}

fn padded(json: &Value) -> Vec<u8> {
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(8), b' ');
    text
}

/// Returns a model of `quads` by `quads` squares. In a tile it reaches `size` metres east and north of `corner`.
pub fn sheet(corner: [f32; 2], size: f32, quads: u32, height: impl Fn(f32, f32) -> f32) -> Vec<u8> {
    let (side, step) = (quads + 1, size / quads as f32);
    let places =
        (0..side * side).map(|at| (corner[0] + (at % side) as f32 * step, corner[1] + (at / side) as f32 * step));
    let positions = Vec::from_iter(places.flat_map(|(x, y)| [x, height(x, y), -y]).flat_map(f32::to_le_bytes));
    let firsts = (0..quads * quads).map(|at| at / quads * side + at % quads);
    let indices = firsts.flat_map(|at| [at, at + 1, at + side + 1, at, at + side + 1, at + side]);
    let indices = Vec::from_iter(indices.flat_map(u32::to_le_bytes));
    let length = positions.len() + indices.len();
    let text = padded(&json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": length}],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.len()},
            {"buffer": 0, "byteOffset": positions.len(), "byteLength": indices.len()},
        ],
        "accessors": [
            {"bufferView": 0, "count": side * side, "componentType": 5126, "type": "VEC3"},
            {"bufferView": 1, "count": indices.len() / 4, "componentType": 5125, "type": "SCALAR"},
        ],
    }));
    let header = words(&[2, 28 + text.len() + length, text.len()]);
    [&b"glTF"[..], &header, b"JSON", &text, &words(&[length]), b"BIN\0", &positions, &indices].concat()
}

/// Returns a model in a `b3dm` or an `i3dm` file, with the two parts of a feature table.
pub fn wrapped(magic: &[u8; 4], table: &Value, binary: &[u8], model: &[u8]) -> Vec<u8> {
    let (text, format) = (padded(table), words(if magic == b"i3dm" { &[1] } else { &[] }));
    let length = 28 + format.len() + text.len() + binary.len() + model.len();
    [&magic[..], &words(&[1, length, text.len(), binary.len(), 0, 0]), &format, &text, binary, model].concat()
}

/// Returns a `cmpt` file of some contents.
pub fn composite(contents: &[Vec<u8>]) -> Vec<u8> {
    let body = contents.concat();
    [&b"cmpt"[..], &words(&[1, 16 + body.len(), contents.len()]), &body].concat()
}

/// Returns a subtree of two levels of a quadtree, with a bit for its root and for each child that has contents.
pub fn subtree(contents: u8) -> Vec<u8> {
    let text = padded(&json!({
        "buffers": [{"byteLength": 8}], "bufferViews": [{"buffer": 0, "byteLength": 1}],
        "tileAvailability": {"constant": 1}, "contentAvailability": [{"bitstream": 0}],
        "childSubtreeAvailability": {"constant": 0},
    }));
    [&b"subt"[..], &words(&[1, text.len(), 0, 8, 0]), &text, &words(&[contents.into(), 0])].concat()
}

/// Returns a tile with one content.
pub fn tile(uri: &str, error: f64, children: &[Value]) -> Value {
    json!({"boundingVolume": {"sphere": [0, 0, 0, 1e5]}, "geometricError": error, "content": {"uri": uri}, "children": children})
}

/// Returns the root of the implicit tree that [`subtree`] describes. Its contents are named `level_x_y.glb`.
pub fn implicit_root() -> Value {
    let mut root = tile("{level}_{x}_{y}.glb", 8.0, &[]);
    root["implicitTiling"] = json!({"subdivisionScheme": "QUADTREE", "subtreeLevels": 2, "availableLevels": 2, "subtrees": {"uri": "tree.subtree"}});
    root
}

/// Returns a tileset's file. `refine` is `ADD` or `REPLACE`.
pub fn tileset(refine: &str, mut root: Value) -> Vec<u8> {
    root["refine"] = refine.into();
    json!({"asset": {"version": "1.1"}, "geometricError": 1000, "root": root}).to_string().into_bytes()
}
