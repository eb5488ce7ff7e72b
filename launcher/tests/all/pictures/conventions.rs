//! Tests that one scene gives the same picture in five coordinate conventions.

use serde_json::json;

use super::*;

/// A wedge that extends 1 m right, 2 m up and 3 m forward, and its position.
struct Wedge {
    convention: &'static str,
    corners: [[f32; 3]; 3],
    is_left_handed: bool,
    position: [i64; 3],
}

const WEDGES: [Wedge; 5] = [
    wedge("native", [[1., 0., 0.], [0., 2., 0.], [0., 0., -3.]], false, [40_000_004, 0, 0]),
    wedge("direct3d", [[1., 0., 0.], [0., 2., 0.], [0., 0., 3.]], true, [40_000_004, 0, 0]),
    wedge("sector", [[512., 0., 0.], [0., -1024., 0.], [0., 0., 1536.]], false, [20_480_002_048, 0, 0]),
    wedge("z-up", [[1., 0., 0.], [0., 0., 2.], [0., 3., 0.]], false, [40_000_004, 0, 0]),
    wedge("unreal", [[0., 100., 0.], [0., 0., 200.], [300., 0., 0.]], true, [0, 4_000_000_400, 0]),
];

const fn wedge(convention: &'static str, corners: [[f32; 3]; 3], is_left_handed: bool, position: [i64; 3]) -> Wedge {
    Wedge { convention, corners, is_left_handed, position }
}

/// Draws the scene in the wedge's convention, with the wedge as a one-sided model.
fn picture_with(sandbox: &Sandbox, wedge: &Wedge) -> Option<RgbImage> {
    let Wedge { convention, corners: [right, up, ahead], is_left_handed, position } = *wedge;
    let faces = [[[0.0; 3], right, up], [[0.0; 3], up, ahead], [[0.0; 3], ahead, right], [right, ahead, up]];
    let faces = faces.map(|[a, b, c]| if is_left_handed { [a, c, b] } else { [a, b, c] });
    sandbox
        .write("wedge.bin", Vec::from_iter(faces.as_flattened().as_flattened().iter().flat_map(|n| n.to_le_bytes())));
    let model = json!({
        "asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "count": 12, "componentType": 5126, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 144}], "buffers": [{"uri": "wedge.bin", "byteLength": 144}],
    });
    sandbox.write("wedge.gltf", model.to_string());
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../sim_proc/tests/conventions/{convention}.toml"));
    let entity =
        format!("[[entity]]\nmodel = 'wedge.gltf'\nmodel_convention = '{convention}'\nposition = {position:?}");
    sandbox.write("scene.toml", std::fs::read_to_string(source).unwrap() + &entity);
    Some(shot(sandbox, "scene.toml", &["--size", "240x160", "--tick", "20", "--quality", "shadows=off"])?.0)
}

#[test]
fn every_convention_gives_the_same_picture() {
    let (sandbox, [native, others @ ..]) = (Sandbox::new(), WEDGES);
    let Some(expected) = picture_with(&sandbox, &native) else { return };
    for wedge in &others {
        assert_same(&picture_with(&sandbox, wedge).unwrap(), &expected);
    }
    let inside_out = picture_with(&sandbox, &Wedge { is_left_handed: true, ..native }).unwrap();
    assert!(difference(&inside_out, &expected) > 0.002, "winding doesn't show in {}", keep(&expected));
}
