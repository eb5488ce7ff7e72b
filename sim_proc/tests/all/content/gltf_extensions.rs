//! Instancing, the extensions of materials, and the liberties that exporters take with JSON.

use farfield_shm::wire::{AlphaMode, Material, Model, Texture, TextureUse};
use farfield_sim::internals::{Library, import_model_bytes, model_triangles};
use glam::{Vec3, Vec4, vec3, vec4};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use super::gltf_file::{FLOAT, GltfFile};
use super::volume;

/// Returns the material that `json` becomes. Its texture 0 is one texel of this colour.
fn material(json: Value, texel: [u8; 4]) -> (Material, Library) {
    let mut file = GltfFile::textured(&RgbaImage::from_pixel(1, 1, Rgba(texel)));
    file.json["materials"] = json!([json]);
    let (part, library) = file.first_part();
    (Material::parse(&library.get(part.material).unwrap()).unwrap(), library)
}

fn texel(map: TextureUse, library: &Library) -> [u8; 4] {
    let bytes = library.get(map.texture).unwrap();
    bytemuck::cast(Texture::parse(&bytes).unwrap().mips().next().unwrap().2.get(0).unwrap())
}

#[test]
fn extras_may_be_anything_and_a_whole_decimal_is_an_integer() {
    let plain = GltfFile::textured(&RgbaImage::new(1, 1));
    for extras in [json!("text"), json!(3), json!([1.0]), json!(null)] {
        let mut file = plain.clone();
        for owner in ["", "/asset", "/nodes/0", "/meshes/0", "/meshes/0/primitives/0", "/accessors/0", "/buffers/0"]
            .into_iter()
            .chain(["/bufferViews/0", "/images/0", "/textures/0", "/materials/0", "/materials/0/normalTexture"])
        {
            file.json.pointer_mut(owner).unwrap()["extras"] = extras.clone();
        }
        for number in ["/accessors/0/count", "/accessors/0/componentType", "/nodes/0/mesh", "/bufferViews/1/byteOffset"]
        {
            let number = file.json.pointer_mut(number).unwrap();
            *number = number.as_f64().into();
        }
        assert!(file.text(None).contains("\"count\": 4.0"));
        assert_eq!(file.import().0, plain.import().0);
        file.json["accessors"][0]["count"] = 3.5.into();
        assert!(file.refusal().problem().contains("3.5"));
    }
}

#[test]
fn each_instance_is_a_part_that_shares_the_mesh() {
    let mut file = GltfFile::tetrahedron();
    let attributes = json!({
        "TRANSLATION": file.accessor(&[Vec3::ZERO, 10.0 * Vec3::X], FLOAT, "VEC3"),
        "ROTATION": file.accessor(&[[0_i16, 0, 0, 32_767], [0, 32_767, 0, 0]], 5122, "VEC4"),
        "SCALE": file.accessor(&[Vec3::ONE, vec3(1.0, -2.0, 3.0)], FLOAT, "VEC3"),
    });
    file.json["nodes"] =
        json!([{"mesh": 0, "scale": [2, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}]);
    let (model, library) = file.import();
    assert!((volume(&model_triangles(model, &library).unwrap()) - 2.0 * 7.0 / 6.0).abs() < 1e-6);
    let bytes = library.get(model).unwrap();
    let Model { parts, info, .. } = Model::parse(&bytes).unwrap();
    assert!(parts.len() == 2 && parts.get(0).unwrap().mesh == parts.get(1).unwrap().mesh);
    assert_eq!((info.bounds.min, info.bounds.max), (vec3(0.0, -2.0, -3.0), vec3(20.0, 1.0, 1.0)));

    file.json["accessors"][2] = json!({"count": 1_u64 << 40, "componentType": FLOAT, "type": "VEC3"});
    assert!(file.refusal().problem().contains("different lengths"));
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = json!({"SCALE": 2});
    assert!(file.refusal().problem().contains("1099511627776 instances"));
}

#[test]
fn specular_glossiness_becomes_the_metal_and_roughness_that_reflect_the_same() {
    let convert =
        |json: Value, texel| material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": json}}), texel);
    for (base, metal) in [(vec3(0.8, 0.1, 0.3), 0.0), (vec3(1.0, 0.7, 0.3), 1.0), (Vec3::splat(0.5), 0.5)] {
        let specular = Vec3::splat(0.04).lerp(base, metal);
        let diffuse = base * 0.96 * (1.0 - metal) / (1.0 - specular.max_element()).max(1e-6);
        let json = json!({"diffuseFactor": diffuse.extend(0.5), "specularFactor": specular, "glossinessFactor": 0.75});
        let (found, _) = convert(json, [0; 4]);
        assert!(Vec4::from(found.base_color).abs_diff_eq(base.extend(0.5), 1e-3), "{found:?}");
        assert!((found.metallic - metal).abs() < 1e-3 && found.roughness == 0.25, "{found:?}");
    }
    let gold = [255, 200, 100, 191];
    let (found, library) =
        convert(json!({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}}), gold);
    assert_eq!((found.base_color, found.metallic, found.roughness), ([1.0; 4], 1.0, 1.0));
    assert_eq!(texel(found.base_color_map, &library), [255, 200, 100, 255]);
    assert_eq!(texel(found.metal_rough_map, &library)[1..3], [64, 255]);

    let (matt, library) = convert(json!({"diffuseTexture": {"index": 0}, "specularFactor": [0, 0, 0]}), gold);
    assert_eq!((texel(matt.base_color_map, &library), matt.metallic), (gold, 0.0));
}

#[test]
fn transmission_becomes_blending() {
    let glass = |color: Vec4, metal: f32, transmission: Value| {
        let pbr = json!({"baseColorFactor": color, "metallicFactor": metal});
        material(
            json!({"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_transmission": transmission}}),
            [51, 0, 0, 0],
        )
    };
    for (color, metal, alpha) in [(Vec4::ONE, 0.0, 0.1), (vec4(1.0, 0.0, 0.0, 0.2), 0.0, 0.7), (Vec4::ONE, 0.5, 0.55)] {
        let (found, _) = glass(color, metal, json!({"transmissionFactor": 1}));
        assert_eq!((found.alpha_mode, found.flags), (AlphaMode::BLEND, Material::GLASS));
        assert!((found.base_color[3] - alpha).abs() < 1e-6, "{found:?}");
    }
    assert_eq!(glass(Vec4::ONE, 1.0, json!({"transmissionFactor": 1})).0.alpha_mode, AlphaMode::OPAQUE);
    assert_eq!(glass(Vec4::ONE, 0.0, json!({})).0.alpha_mode, AlphaMode::OPAQUE);
    let (found, library) = glass(Vec4::ONE, 0.0, json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0}}));
    assert_eq!(texel(found.base_color_map, &library), [255, 255, 255, 209], "a fifth of nine tenths gets through");
}

#[test]
fn a_clearcoat_keeps_its_factors_and_has_its_maps_beside_metal_and_roughness() {
    let coated = |coat: Value| material(json!({"extensions": {"KHR_materials_clearcoat": coat}}), [10, 20, 30, 40]);
    let (found, _) = coated(json!({"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25}));
    assert_eq!((found.clearcoat, found.clearcoat_roughness, found.flags), (0.5, 0.25, 0));
    let map = json!({"index": 0});
    let (found, library) =
        coated(json!({"clearcoatFactor": 1, "clearcoatTexture": map, "clearcoatRoughnessTexture": map}));
    assert_eq!((found.flags, texel(found.metal_rough_map, &library)), (Material::CLEARCOAT_MAP, [10, 255, 255, 20]));
}

#[test]
fn a_material_with_its_own_shaders_is_matt_in_its_diffuse_colour() {
    let shaded =
        |values: Value| material(json!({"extensions": {"KHR_techniques_webgl": {"values": values}}}), [1, 2, 3, 4]);
    let (found, library) = shaded(json!({"u_diffuse": {"index": 0}, "u_shininess": 9}));
    assert_eq!((texel(found.base_color_map, &library), found.metallic), ([1, 2, 3, 4], 0.0));
    let (found, _) = shaded(json!({"u_ambient": [0, 0, 0, 1], "u_diffuse": [1, 0.5, 0, 1]}));
    assert_eq!((found.base_color, found.base_color_map.texture.some()), ([1.0, 0.5, 0.0, 1.0], None));
}

#[test]
fn extensions_that_the_shape_does_not_depend_on_may_be_required() {
    let mut file = GltfFile::tetrahedron();
    file.json["extensionsRequired"] = json!([
        "KHR_materials_sheen",
        "KHR_techniques_webgl",
        "EXT_mesh_features",
        "EXT_structural_metadata",
        "CESIUM_RTC"
    ]);
    assert_eq!(import_model_bytes(&file.glb(), &Library::default()).unwrap(), GltfFile::tetrahedron().import().0);
}
