//! A scene without a camera position is framed automatically.

use farfield_sim::content::{Extent, Scene};
use farfield_sim::internals::{SceneCamera, check};
use glam::DVec3;
use glam::dcamera::rh::view::look_to_mat4;
use serde_json::json;

use super::gltf_file::GltfFile;

/// Returns the fraction of a square image that the box fills, if it is all in front of the camera.
fn reach(camera: &SceneCamera, subject: Extent) -> f64 {
    let ((sin_yaw, cos_yaw), (sin, cos)) = (camera.yaw.to_radians().sin_cos(), camera.pitch.to_radians().sin_cos());
    let view = look_to_mat4(DVec3::ZERO, DVec3::new(sin_yaw * cos, sin, -cos_yaw * cos), DVec3::Y);
    let corners = subject.corners().map(|corner| view.transform_point3(corner - camera.position));
    assert!(corners.iter().all(|corner| corner.z < 0.0));
    let slopes = corners.map(|corner| corner.x.abs().max(corner.y.abs()) / -corner.z);
    slopes.into_iter().fold(0.0, f64::max) / (camera.fov.to_radians() / 2.0).tan()
}

#[test]
fn a_bare_model_fills_the_picture_from_in_front_whatever_its_size_or_flatness() {
    let path = tempfile::NamedTempFile::with_suffix(".glb").unwrap();
    for scale in [[0.008; 3], [155.0; 3], [1.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0], [0.01, 9.0, 0.01]] {
        let mut file = GltfFile::tetrahedron();
        file.json["nodes"][0] = json!({"mesh": 0, "scale": scale, "translation": [3, 2, 1]});
        std::fs::write(&path, file.glb()).unwrap();
        let (camera, bounds) = (Scene::load(&path).unwrap().camera, check(&path).unwrap().bounds);
        assert!((0.7..0.95).contains(&reach(&camera, bounds)), "{scale:?}");
        assert!(camera.position.cmpgt(bounds.centre()).all(), "{scale:?}");
        assert!((camera.focus / camera.position.distance(bounds.centre()) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_far_scene_is_framed_without_the_ground_that_dwarfs_it() {
    let text = "[[entity]]\nposition = [4e7, -1, 0]\nshape.box = [5000, 1, 5000]\n\
                [[entity]]\nposition = [4e7, 0, 0]\nshape.box = 1\nrepeat.count = [4, 4, 4]";
    let pile = Extent { min: DVec3::new(4e7, 0.0, 0.0) - 0.5, max: DVec3::new(4e7, 0.0, 0.0) + 3.5 };
    assert!((0.7..0.95).contains(&reach(&Scene::parse(text).unwrap().camera, pile)));
}

#[test]
fn look_at_aims_the_camera() {
    let camera = Scene::parse("[camera]\nposition = [0, 5, 0]\nlook_at = [5, 0, 0]").unwrap().camera;
    assert!((camera.yaw - 90.0).abs() < 1e-9 && (camera.pitch + 45.0).abs() < 1e-9, "{camera:?}");
}
