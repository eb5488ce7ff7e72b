//! Writes small glTF files.

use std::io::Cursor;

use base64::Engine;
use farfield_shm::wire::{BlobId, Model, Part};
use farfield_sim::content::SceneError;
use farfield_sim::internals::{Library, import_model_bytes};
use serde_json::{Value, json};

pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl GltfFile {
    /// Returns a closed tetrahedron of volume 1/6, without normals. Accessor 0 is its positions, 1 its indices.
    pub fn tetrahedron() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [], "bufferViews": [],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.accessor(&[[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], FLOAT, "VEC3");
        file.accessor(&[0_u8, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3], 5121, "SCALAR");
        file
    }

    /// Returns the tetrahedron with one image as all five maps.
    pub fn textured(image: &image::RgbaImage) -> Self {
        let (mut file, mut png) = (Self::tetrahedron(), Cursor::new(Vec::new()));
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        file.json["images"] = json!([{"bufferView": file.view(png.get_ref()), "mimeType": "image/png"}]);
        file.json["textures"] = json!([{"source": 0}]);
        let map = json!({"index": 0});
        file.json["materials"] = json!([{
            "pbrMetallicRoughness": {"baseColorTexture": map, "metallicRoughnessTexture": map},
            "normalTexture": map, "occlusionTexture": map, "emissiveTexture": map,
        }]);
        let uvs = file.accessor(&[[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]], FLOAT, "VEC2");
        file.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
        file.primitive()["material"] = 0.into();
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        push(&mut self.json["bufferViews"], view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, elements: &[T], component: u32, kind: &str) -> usize {
        let view = self.view(bytemuck::cast_slice(elements));
        let accessor = json!({"bufferView": view, "count": elements.len(), "componentType": component, "type": kind});
        push(&mut self.json["accessors"], accessor)
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len())].concat();
        [&header[..], &word(text.len()), b"JSON", &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    /// Returns the file as text, with its buffer at `uri`, or else embedded.
    pub fn text(&self, uri: Option<&str>) -> String {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.unwrap_or(&format!("data:application/octet-stream;base64,{encoded}")).into();
        format!("{json:#}")
    }

    pub fn import(&self) -> (BlobId, Library) {
        let library = Library::default();
        (import_model_bytes(&self.glb(), &library).unwrap(), library)
    }

    pub fn first_part(&self) -> (Part, Library) {
        let library = Library::default();
        let model = library.get(import_model_bytes(&self.glb(), &library).unwrap()).unwrap();
        (Model::parse(&model).unwrap().parts.get(0).unwrap(), library)
    }

    pub fn refusal(&self) -> SceneError {
        import_model_bytes(&self.glb(), &Library::default()).unwrap_err()
    }
}

fn push(array: &mut Value, item: Value) -> usize {
    let items = array.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}
