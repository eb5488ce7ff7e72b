//! Each form that glTF data may take.

use farfield_shm::wire::{AlphaMode, Encoding, Filter, Material, Mesh, Texture, TextureUse, Wrap};
use farfield_sim::content::{Body, Scene};
use farfield_sim::internals::{Library, check, import_model, import_model_bytes, model_triangles};
use glam::{Affine2, DVec3, Vec2, Vec3};
use image::{Rgba, RgbaImage};
use serde_json::json;

use super::gltf_file::{FLOAT, GltfFile};
use super::{corners, volume};

fn solid(file: &GltfFile) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let library = Library::default();
    model_triangles(import_model_bytes(&file.glb(), &library).unwrap(), &library).unwrap()
}

fn material(file: &GltfFile) -> (Material, Library) {
    let (part, library) = file.first_part();
    (Material::parse(&library.get(part.material).unwrap()).unwrap(), library)
}

fn smallest_mipmap(map: TextureUse, library: &Library) -> (Encoding, [u8; 4]) {
    let bytes = library.get(map.texture).unwrap();
    let texture = Texture::parse(&bytes).unwrap();
    (texture.info.encoding, texture.mips().last().unwrap().2.get(0).unwrap().0)
}

#[test]
fn node_transforms_compose_and_mirrored_parts_still_wind_outward() {
    let mut file = GltfFile::tetrahedron();
    let quarter_turn = [0.0, 0.5_f64.sqrt(), 0.0, 0.5_f64.sqrt()];
    file.json["nodes"] = json!([{"translation": [10, 0, 0], "rotation": quarter_turn, "children": [1]}, {"scale": [-2, 3, 1], "mesh": 0}]);
    let solid = solid(&file);
    assert!((volume(&solid) - 1.0).abs() < 1e-5, "{}", volume(&solid));
    assert!(solid.0.iter().any(|vertex| vertex.abs_diff_eq(DVec3::new(10.0, 0.0, 2.0), 1e-6)));
}

#[test]
fn missing_normals_are_flat() {
    let (part, library) = GltfFile::tetrahedron().first_part();
    let bytes = library.get(part.mesh).unwrap();
    let normals: Vec<Vec3> = Mesh::parse(&bytes).unwrap().normals.iter().map(|normal| normal.0).collect();
    assert_eq!(normals[..9], [[Vec3::NEG_Z; 3], [Vec3::NEG_Y; 3], [Vec3::NEG_X; 3]].concat());
}

#[test]
fn strips_and_fans_keep_one_winding() {
    let square = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    for (mode, order) in [(5, [0_u32, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut file = GltfFile::tetrahedron();
        let (positions, indices) = (file.accessor(&square, FLOAT, "VEC3"), file.accessor(&order, 5125, "SCALAR"));
        *file.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices, "mode": mode});
        assert_eq!(Vec::from_iter(corners(&solid(&file)).map(|[a, b, c]| (b - a).cross(c - a))), [DVec3::Z; 2]);
    }
}

#[test]
fn sparse_values_replace_stored_and_implied_ones() {
    let mut file = GltfFile::tetrahedron();
    let values = file.view(bytemuck::cast_slice(&[[2.0_f32, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 4.0]]));
    let indices = json!({"bufferView": file.view(bytemuck::cast_slice(&[1_u16, 2, 3])), "componentType": 5123});
    file.json["accessors"][0]["sparse"] = json!({"count": 2, "indices": indices, "values": {"bufferView": values}});
    assert_eq!(volume(&solid(&file)), 1.0);
    file.json["accessors"][0]["sparse"]["count"] = 3.into();
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(volume(&solid(&file)), 4.0);
}

#[test]
fn interleaved_quantised_attributes_are_scaled() {
    let mut file = GltfFile::tetrahedron();
    // Three signed bytes of position, a byte of padding, then RGBA.
    let vertices = [[0_u8, 0, 0, 9, 255, 51, 0, 255], [0x80, 0, 0, 9, 0, 0, 0, 0], [0, 127, 0, 9, 0, 0, 0, 0], [0; 8]];
    let view = file.view(vertices.as_flattened());
    file.json["bufferViews"][view]["byteStride"] = 8.into();
    let accessor = |offset: u32, component: u32| json!({"bufferView": view, "byteOffset": offset, "count": 4, "componentType": component, "type": "VEC3", "normalized": true});
    file.json["accessors"] = json!([accessor(0, 5120), accessor(4, 5121)]);
    *file.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": 1}});
    let (part, library) = file.first_part();
    let bytes = library.get(part.mesh).unwrap();
    let mesh = Mesh::parse(&bytes).unwrap();
    assert_eq!(Vec::from_iter(mesh.positions.iter().map(|position| position.0)), [Vec3::ZERO, Vec3::NEG_X, Vec3::Y]);
    assert_eq!(mesh.colors.get(0).unwrap().0, [65_535, 13_107, 0, 65_535]);
}

#[test]
fn colour_mipmaps_average_light_and_data_mipmaps_average_numbers() {
    let stripes = RgbaImage::from_fn(4, 2, |x, _| Rgba(if x % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] }));
    let (material, library) = material(&GltfFile::textured(&stripes));
    // Half of white's light is 187.5 on the sRGB curve.
    let (color, data) = ((Encoding::SRGB, [188, 188, 188, 255]), (Encoding::LINEAR, [128, 128, 128, 255]));
    assert_eq!(material.maps().map(|map| smallest_mipmap(map, &library)), [color, data, data, data, color]);
}

#[test]
fn clear_texels_do_not_bleed_into_mipmaps_and_odd_edges_are_kept() {
    let fringed = RgbaImage::from_fn(3, 1, |x, _| Rgba(if x == 2 { [255, 0, 0, 255] } else { [0, 255, 0, 0] }));
    let mut file = GltfFile::textured(&fringed);
    file.json["materials"][0]["alphaMode"] = "MASK".into();
    let (material, library) = material(&file);
    let [red, green, _, alpha] = smallest_mipmap(material.base_color_map, &library).1;
    assert!(red > 250 && green < 30 && alpha == 85, "{red} {green} {alpha}");
    assert_eq!(material.alpha_mode, AlphaMode::MASK);
}

#[test]
fn samplers_transforms_and_material_extensions_are_kept() {
    let mut file = GltfFile::textured(&RgbaImage::new(1, 1));
    file.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9729}]);
    file.json["textures"][0]["sampler"] = 0.into();
    let transform =
        json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1});
    let json = &mut file.json["materials"][0];
    json["normalTexture"]["extensions"] = json!({"KHR_texture_transform": transform});
    json["extensions"] = json!({"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 8}});
    (json["emissiveFactor"], json["doubleSided"]) = (json!([1, 0.5, 0]), true.into());
    let (material, _) = material(&file);
    let map = material.normal_map;
    assert_eq!(
        (map.wrap, map.mag_filter, map.mip_filter),
        ([Wrap::CLAMP, Wrap::MIRROR], Filter::NEAREST, Filter::NONE)
    );
    // The extension's own example: the lower left quarter of the image, turned clockwise.
    let corner = Affine2::from_cols_array(&map.uv_transform).transform_point2(Vec2::ONE);
    assert!(corner.abs_diff_eq(Vec2::splat(0.5), 1e-6) && map.uv_set == 1, "{map:?}");
    assert_eq!(
        (material.emissive, material.flags),
        (Vec3::new(8.0, 4.0, 0.0), Material::UNLIT | Material::DOUBLE_SIDED)
    );
}

#[test]
fn binary_embedded_and_external_files_give_one_model() {
    let (file, library, folder) = (GltfFile::tetrahedron(), Library::default(), tempfile::tempdir().unwrap());
    let expected = import_model_bytes(&file.glb(), &library).unwrap();
    assert_eq!(import_model_bytes(format!("\u{feff}{}", file.text(None)).as_bytes(), &library).unwrap(), expected);
    std::fs::create_dir(folder.path().join("à part")).unwrap();
    std::fs::write(folder.path().join("à part/data.bin"), &file.binary).unwrap();
    for uri in ["%C3%A0%20part/data.bin", "à part/data.bin", "à part\\data.bin"] {
        std::fs::write(folder.path().join("a.gltf"), file.text(Some(uri))).unwrap();
        assert_eq!(import_model(folder.path().join("a.gltf"), &library).unwrap(), expected, "{uri}");
    }
}

#[test]
fn what_is_left_out_is_named_in_warnings() {
    let (mut file, folder) = (GltfFile::tetrahedron(), tempfile::tempdir().unwrap());
    file.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_unlit"]);
    file.json["scenes"] = json!([{ "nodes": [0] }, {}]);
    file.primitive()["mode"] = 0.into();
    let path = folder.path().join("points.GLB");
    std::fs::write(&path, file.glb()).unwrap();
    let warnings = check(&path).unwrap().warnings;
    assert!(matches!(&warnings[..], [a, b] if a.contains("scenes") && b.contains("sheen")), "{warnings:?}");
    assert_eq!(Scene::load(&path).unwrap().placements[0].spawn.blueprint.body, Body::None);
}

#[test]
fn a_closure_lists_each_blob_once_after_those_that_it_names() {
    let library = Library::default();
    let model = import_model_bytes(&GltfFile::textured(&RgbaImage::new(2, 2)).glb(), &library).unwrap();
    library.add(b"unrelated");
    let (closure, copy) = (library.closure([model, model]), Library::default());
    assert_eq!(closure.len(), 5, "a model, a mesh, a material, and the image as colour and as data");
    for &id in &closure {
        let bytes = &library.get(id).unwrap();
        let named = farfield_shm::wire::Container::parse(bytes).unwrap().references().unwrap();
        assert!(named.into_iter().all(|id| copy.contains(id)));
        copy.add(bytes);
    }
    assert_eq!(model_triangles(model, &copy), model_triangles(model, &library));
}
