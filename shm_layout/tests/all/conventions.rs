//! Conversions between coordinate systems. The expected values are worked out independently, or come from glam's own
//! constructors.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use farfield_shm::coords::Convention::{Direct3d, Native, Sector, Unreal, ZUp};
use farfield_shm::coords::{Angle16, Convention, Conversion, LookAt};
use farfield_shm::glam::{DMat4, DQuat, DVec3, DVec4, dvec3};
use proptest::prelude::*;

use crate::support::seeded;

fn convention() -> impl Strategy<Value = Convention> {
    prop::sample::select(Convention::ALL)
}

fn vector() -> impl Strategy<Value = DVec3> {
    [-100.0..100.0, -100.0..100.0, -100.0..100.0].prop_map(DVec3::from_array)
}

fn rotation() -> impl Strategy<Value = DQuat> {
    vector().prop_map(DQuat::from_scaled_axis)
}

fn conversion() -> impl Strategy<Value = Conversion> {
    (convention(), convention(), vector()).prop_map(|(from, to, at)| Conversion::between(from, to).placed_at(at))
}

fn close(a: DVec3, b: DVec3) -> bool {
    a.distance(b) <= 1e-10 * (1.0 + b.length())
}

#[test]
fn a_metre_right_two_up_and_three_ahead_is_spelled_as_each_convention_spells_it() {
    let spellings = [
        ("native", [1.0, 2.0, -3.0], false),
        ("direct3d", [1.0, 2.0, 3.0], true),
        ("sector", [512.0, -1024.0, 1536.0], false),
        ("z-up", [1.0, 3.0, 2.0], false),
        ("unreal", [300.0, 100.0, 200.0], true),
    ];
    for (number, (name, point, is_left_handed)) in spellings.into_iter().enumerate() {
        let convention: Convention = name.parse().unwrap();
        assert_eq!(convention.to_native().point(point.into()), dvec3(1.0, 2.0, -3.0), "{name}");
        assert_eq!(convention.from_native().point(dvec3(1.0, 2.0, -3.0)).to_array(), point, "{name}");
        assert_eq!((convention.is_left_handed(), convention as usize), (is_left_handed, number), "{name}");
        assert_eq!(serde_json::to_value(convention).unwrap(), name);
    }
    assert!("opengl".parse::<Convention>().unwrap_err().contains("native, direct3d, sector, z-up, unreal"));
    let units = [Convention::SECTOR_UNITS, Convention::CLICK_UNITS];
    assert_eq!(units.map(|units| Sector.to_native().length(units.into())), [2.0, 0.5]);
}

#[test]
fn each_kind_of_quantity_converts_in_its_own_way() {
    let (conversion, given) = (Unreal.to_native().placed_at(dvec3(10.0, 20.0, 30.0)), dvec3(300.0, 100.0, 200.0));
    assert_eq!(conversion.point(given), dvec3(11.0, 22.0, 27.0));
    assert_eq!(conversion.vector(given), dvec3(1.0, 2.0, -3.0));
    assert_eq!(conversion.direction(given), dvec3(100.0, 200.0, -300.0));
    assert_eq!(conversion.normal(DVec3::X), DVec3::NEG_Z);
    assert_eq!(conversion.angular_velocity(given), dvec3(-100.0, -200.0, 300.0));
    assert_eq!(conversion.extents(given), dvec3(1.0, 2.0, 3.0));
    assert_eq!(ZUp.to_native().angular_velocity(given), dvec3(300.0, 200.0, -100.0));
    assert_eq!(format!("{}", Sector.to_native().point(DVec3::ZERO)), "[0, 0, 0]");
}

#[test]
fn a_quarter_turn_to_the_right_is_about_the_axis_that_each_convention_expects() {
    let turns = [
        (Native, 90.0, DVec3::NEG_Y),
        (Direct3d, 90.0, DVec3::Y),
        (Sector, 16_384.0, DVec3::Y),
        (ZUp, 90.0, DVec3::NEG_Z),
        (Unreal, 90.0, DVec3::Z),
    ];
    for (convention, quarter, axis) in turns {
        let expected = DQuat::from_vec4(axis.extend(1.0) * FRAC_1_SQRT_2);
        assert!(convention.rotation_from_ypr(quarter, 0.0, 0.0).abs_diff_eq(expected, 1e-15), "{convention}");
        let [right, up, forward] = convention.right_up_forward();
        assert!(close(expected * forward, right));
        assert!(close(convention.rotation_from_ypr(0.0, quarter, 0.0) * forward, up), "{convention}");
        assert!(close(convention.rotation_from_ypr(0.0, 0.0, quarter) * right, -up), "{convention}");
    }
}

#[test]
fn sixteen_bit_angles_cover_half_a_turn_each_way_and_wrap() {
    let known = [(0.0, 0), (90.0, 16_384), (-45.0, -8_192), (180.0, -32_768), (-180.0, -32_768), (270.0, -16_384)];
    for (degrees, units) in known.into_iter().chain([(179.999, -32_768), (1.0, 182), (3.6e12 + 90.0, 16_384)]) {
        assert_eq!(Angle16::from_degrees(degrees), Angle16(units), "{degrees}");
    }
    assert_eq!((Angle16(i16::MIN).radians(), Angle16::from_radians(FRAC_PI_2)), (-PI, Angle16(16_384)));
    assert_eq!(Angle16(30_000) + Angle16(10_000), Angle16(-25_536));
    assert_eq!(Angle16(-32_000) - Angle16(32_000), Angle16(1_536));
    assert_eq!((-Angle16(i16::MIN), Angle16::from_degrees(f64::NAN)), (Angle16(i16::MIN), Angle16(0)));
    for angle in (i16::MIN..=i16::MAX).map(Angle16) {
        assert_eq!([Angle16::from_degrees(angle.degrees()), Angle16::from_radians(angle.radians())], [angle; 2]);
    }
}

#[test]
fn left_handed_matrices_are_the_textbook_ones() {
    let camera = LookAt { eye: dvec3(1.0, 2.0, 3.0), target: dvec3(-4.0, 0.5, 9.0), up: dvec3(0.2, 1.0, 0.0) };
    let native = camera.converted(Direct3d.to_native());
    let view = Direct3d.view_from_world(native.eye, native.rotation().unwrap());
    let ahead = (camera.target - camera.eye).normalize();
    let right = camera.up.cross(ahead).normalize();
    let [x, y, z] = [right, ahead.cross(right), ahead].map(|axis| axis.extend(-axis.dot(camera.eye)));
    assert!(view.abs_diff_eq(DMat4::from_cols(x, y, z, DVec4::W).transpose(), 1e-12));

    let projection = [[0.5, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.25, 1.0], [0.0, 0.0, -2.5, 0.0]];
    let projection = DMat4::from_cols_array_2d(&projection);
    assert!(Direct3d.clip_from_view(FRAC_PI_2, 2.0, [2.0, 10.0]).abs_diff_eq(projection, 1e-12));
    let depth = |planes, z| Direct3d.clip_from_view(1.0, 1.0, planes).project_point3(DVec3::Z * z).z;
    assert_eq!([depth([f64::INFINITY, 0.5], 0.5), depth([f64::INFINITY, 0.5], 4.0)], [1.0, 0.125]);
    assert_eq!([depth([0.5, f64::INFINITY], 0.5), depth([0.5, f64::INFINITY], 4.0)], [0.0, 0.875]);
}

#[test]
fn a_chase_camera_stays_right_while_its_body_rolls_40_000_km_out() {
    let position = dvec3(40_000_000.25, -3_000_000.0, 7.5);
    let chase = LookAt { eye: dvec3(0.0, 2.0, 8.0), target: dvec3(0.0, 2.0, 0.0), up: DVec3::Y };
    for roll in (0..360).step_by(15).map(|degrees| f64::from(degrees).to_radians()) {
        let (eye, rotation) = chase.carried(position, DQuat::from_rotation_z(roll)).unwrap();
        let up = dvec3(-roll.sin(), roll.cos(), 0.0);
        assert!((eye - position).distance(up * 2.0 + DVec3::Z * 8.0) < 1e-8);
        assert!((rotation * DVec3::Y).distance(up) < 1e-15 && (rotation * DVec3::Z).distance(DVec3::Z) < 1e-15);
        // The control: an up vector that is transformed as a point follows the body's position, and not its roll.
        let mistaken = LookAt { eye, target: eye - DVec3::Z, up: position + up };
        assert!((mistaken.rotation().unwrap() * DVec3::Y).distance(up) > 0.05);
    }
    assert_eq!(LookAt { target: chase.eye, ..chase }.rotation(), None);
    assert_eq!(LookAt { up: DVec3::Z, ..chase }.rotation(), None);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn everything_comes_back(there in conversion(), v in vector(), q in rotation()) {
        let back = there.inverse();
        let kinds: [fn(Conversion, DVec3) -> DVec3; 3] = [Conversion::point, Conversion::vector, Conversion::extents];
        for kind in kinds {
            prop_assert!(close(kind(back, kind(there, v)), v));
        }
        for exact in [Conversion::direction, Conversion::normal, Conversion::angular_velocity] {
            prop_assert_eq!(exact(back, exact(there, v)), v);
        }
        prop_assert_eq!(back.rotation(there.rotation(q)), q);
        prop_assert_eq!(back.triangle(there.triangle([0, 1, 2])), [0, 1, 2]);
        let matrix = DMat4::from_scale_rotation_translation(v, q, v);
        prop_assert!(back.matrix(there.matrix(matrix)).abs_diff_eq(matrix, 1e-9));
    }

    #[test]
    fn converting_before_or_after_moving_is_the_same(
        conversion in conversion(), point in vector(), v in vector(), q in rotation(),
    ) {
        prop_assert!(close(conversion.rotation(q) * conversion.vector(point), conversion.vector(q * point)));
        let swept = conversion.angular_velocity(v).cross(conversion.vector(point));
        prop_assert!(close(swept, conversion.vector(v.cross(point))));
        let matrix = DMat4::from_scale_rotation_translation(v / 50.0, q, v);
        let moved = conversion.matrix(matrix).transform_point3(conversion.vector(point));
        prop_assert!(close(moved, conversion.point(matrix.transform_point3(point))));
        prop_assert!(close(conversion.as_matrix().transform_point3(point), conversion.point(point)));
    }

    #[test]
    fn outsides_stay_outside(conversion in conversion(), corners in [vector(), vector(), vector()]) {
        let outward = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).normalize();
        let (moved, normal) = (corners.map(|corner| conversion.point(corner)), conversion.normal(outward(corners)));
        prop_assert!(outward(conversion.triangle(moved)).dot(normal) > 0.999);
        prop_assert_eq!(outward(moved).dot(normal) < 0.0, conversion.mirrors());
    }

    #[test]
    fn sector_angles_roll_about_z_then_pitch_about_x_then_yaw_about_y(angles in any::<[i16; 3]>()) {
        let [yaw, pitch, roll] = angles.map(|units| f64::from(units) * PI / 32_768.0);
        let expected = DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch) * DQuat::from_rotation_z(roll);
        let [yaw, pitch, roll] = angles.map(f64::from);
        prop_assert!(Sector.rotation_from_ypr(yaw, pitch, roll).abs_diff_eq(expected, 1e-12));
    }

    #[test]
    fn every_convention_puts_a_point_on_the_same_pixel(
        convention in convention(), eye in vector(), aim in rotation(), seen in vector(), turn in rotation(),
    ) {
        // A model's vertex that lies at `seen` in the camera's own axes, well ahead of it.
        let (seen, vertex) = (seen.with_z(-150.0), dvec3(1.0, 2.0, 3.0));
        let pose = DMat4::from_rotation_translation(turn, eye + aim * seen - turn * vertex);
        let clip_from_model = convention.clip_from_view(FRAC_PI_2, 2.0, [f64::INFINITY, 0.3])
            * convention.view_from_world(eye, aim)
            * convention.from_native().matrix(pose);
        let drawn = clip_from_model.project_point3(convention.from_native().point(vertex));
        prop_assert!(close(drawn, dvec3(seen.x / 2.0, seen.y, 0.3) / 150.0));
    }
}
