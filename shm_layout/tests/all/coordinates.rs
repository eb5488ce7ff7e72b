//! Cells, render space and angles.

use std::f64::consts::FRAC_PI_2;

use farfield_shm::coords::*;
use farfield_shm::glam::{DMat3, DVec3, Vec3};
use farfield_shm::wire::{ContainerKind, Encoder, Group, Instance, Packet};
use proptest::prelude::*;

use crate::support::{info, seeded};

const TOLERANCE_METRES: f64 = 0.02e-3;

/// Generates a coordinate within ten million kilometres, often on a cell's edge or just to either side of it.
fn coordinate() -> impl Strategy<Value = f64> {
    let edge = || prop_oneof![-2..3_i64, -40_000_000..40_000_000_i64].prop_map(|cell| cell as f64 * 256.0);
    prop_oneof![
        -1e10..1e10,
        -600.0..600.0,
        edge(),
        edge().prop_map(f64::next_down),
        edge().prop_map(f64::next_up),
        (edge(), -1e-4..1e-4).prop_map(|(edge, hair)| edge + hair),
    ]
}

fn position() -> impl Strategy<Value = DVec3> {
    [coordinate(), coordinate(), coordinate()].prop_map(DVec3::from_array)
}

fn through_a_packet(position: DVec3) -> DVec3 {
    let CellPosition { cell, offset } = CellSize::default().split(WorldPosition(position));
    let mut encoder = Encoder::new(ContainerKind::PACKET, 3);
    encoder.section(&[info(1)]).section(&[Group { cell, count: 1, ..Group::default() }]);
    let packet = Packet::parse(encoder.section(&[Instance { offset, ..Instance::default() }]).finish()).unwrap();
    let (group, instance) = (packet.moving.groups.get(0).unwrap(), packet.moving.instances.get(0).unwrap());
    DVec3::from_array(group.cell.0.map(|cell| cell as f64 * 256.0)) + instance.offset.as_dvec3()
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn a_position_comes_back_from_a_packet_within_two_hundredths_of_a_millimetre(position in position()) {
        prop_assert!(through_a_packet(position).distance(position) <= TOLERANCE_METRES);
    }

    #[test]
    fn a_cell_holds_its_minimum_corner_and_not_its_maximum(position in position(), log2 in 0..=16_u32) {
        // Nearer to zero than this, scaling by the cell's width underflows.
        let position = position.map(|metres| if metres.is_subnormal() { 0.0 } else { metres });
        let (size, width) = (CellSize::from_log2(log2).unwrap(), f64::from(1 << log2));
        let CellPosition { cell, offset } = size.split(WorldPosition(position));
        prop_assert_eq!(cell.0, position.to_array().map(|metres| metres.div_euclid(width) as i64));
        prop_assert!(offset.min_element() >= 0.0 && f64::from(offset.max_element()) <= width);
    }

    #[test]
    fn render_space_keeps_what_is_near_the_camera_precise(camera in position(), near in [-99.0..99.0_f64, -99.0..99.0, -99.0..99.0]) {
        let (size, position) = (CellSize::default(), camera + DVec3::from_array(near));
        let origin = render_origin(WorldPosition(camera), size);
        let drawn = to_render_space(size.split(WorldPosition(position)), origin);
        prop_assert!(drawn.0.abs().max_element() < 256.0 + 99.0);
        prop_assert!(to_world_space(drawn, origin).0.distance(position) <= 2.0 * TOLERANCE_METRES);
    }

    #[test]
    fn angles_follow_their_formulas(yaw in -3.1..3.1_f64, pitch in -1.5..1.5_f64, roll in -3.1..3.1_f64) {
        let ahead = DVec3::new(yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos());
        prop_assert!(forward(yaw, pitch).abs_diff_eq(ahead, 1e-12));
        let (found_yaw, found_pitch) = yaw_pitch_of(ahead * 7.0);
        prop_assert!((found_yaw - yaw).abs() < 1e-9 && (found_pitch - pitch).abs() < 1e-9);
        let expected = DMat3::from_rotation_y(-yaw) * DMat3::from_rotation_x(pitch) * DMat3::from_rotation_z(-roll);
        prop_assert!(DMat3::from_quat(rotation_from_ypr(yaw, pitch, roll)).abs_diff_eq(expected, 1e-12));
    }
}

#[test]
fn narrowing_before_subtracting_would_be_out_by_decimetres() {
    let position = DVec3::new(40_000_123.25, 12.0, -7_500_000.5);
    assert!(position.as_vec3().as_dvec3().distance(position) > 0.5);
    assert_eq!(through_a_packet(position), position);
}

#[test]
fn neighbouring_cells_are_one_width_apart_at_the_end_of_the_grid() {
    let origin = RenderOrigin { cell: Cell([i64::MAX - 1, i64::MIN + 1, 0]), cell_size: CellSize::default() };
    let position = CellPosition { cell: Cell([i64::MAX, i64::MIN, 0]), offset: Vec3::splat(0.5) };
    assert_eq!(to_render_space(position, origin).0, Vec3::new(256.5, -255.5, 0.5));
}

#[test]
fn yaw_turns_right_pitch_looks_up_and_roll_lowers_the_right_side() {
    let turned = |[yaw, pitch, roll]: [f64; 3], axis| rotation_from_ypr(yaw, pitch, roll) * axis;
    assert!(turned([FRAC_PI_2, 0.0, 0.0], DVec3::NEG_Z).abs_diff_eq(DVec3::X, 1e-12));
    assert!(turned([0.0, FRAC_PI_2, 0.0], DVec3::NEG_Z).abs_diff_eq(DVec3::Y, 1e-12));
    assert!(turned([0.0, 0.0, FRAC_PI_2], DVec3::X).abs_diff_eq(DVec3::NEG_Y, 1e-12));
}
