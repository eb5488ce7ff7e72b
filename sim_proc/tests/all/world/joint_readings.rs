//! What a joint reports of two bodies that have been put and set moving by hand, and what it refuses.

use std::f64::consts::PI;

use farfield_sim::glam::DQuat;
use farfield_sim::world::{Joint, JointId, Motor};

use super::random_values::RandomValues;
use super::*;

/// Joins two bodies, and then moves the first by `turn` about `anchor` and by `shift`, at the rates `spin` and
/// `velocity`. Both are also moved together, which must make no difference. Gives the position and the speed.
fn read(
    random: &mut RandomValues,
    joint: Joint,
    anchor: DVec3,
    turn: DQuat,
    [shift, velocity, spin]: [DVec3; 3],
) -> [f64; 2] {
    let mut simulation = weightless();
    let ends = [(); 2].map(|()| {
        let (position, rotation, centre) = (random.vector(-3.0, 3.0), random.rotation(), random.vector(-1.0, 1.0));
        (
            spawn(&mut simulation, crate_at(position).rotated(rotation).centre_of_mass(centre)),
            position,
            rotation,
            centre,
        )
    });
    let world = simulation.world_mut();
    let id = world.add_joint(ends[0].0, Some(ends[1].0), joint).unwrap();
    let (both, drift, tumble) = (random.rotation(), random.vector(-9.0, 9.0), random.vector(-2.0, 2.0));
    let moves = [(turn, [shift, velocity, spin]), (DQuat::IDENTITY, [DVec3::ZERO; 3])];
    for ((end, position, rotation, centre), (turn, [shift, velocity, spin])) in ends.into_iter().zip(moves) {
        let (position, rotation) = (anchor + shift + turn * (position - anchor), turn * rotation);
        let centre = position + rotation * centre;
        let velocity = velocity + spin.cross(centre - anchor - shift) + tumble.cross(centre);
        world.teleport(end, FAR + both * position, both * rotation).unwrap();
        world.set_velocity(end, drift + both * velocity).and(world.set_spin(end, both * (spin + tumble))).unwrap();
    }
    world.joint(id).map(|joint| [joint.position, joint.speed]).unwrap()
}

#[test]
fn each_kind_of_joint_reports_its_position_and_speed_along_any_axis() {
    let mut random = RandomValues::new(1);
    let awkward = [DVec3::X, DVec3::NEG_X, DVec3::new(1.0, 1e-8, 0.0), DVec3::new(-1.0, 0.0, 1e-8)];
    let axes = Vec::from_iter((0..30).map(|_| random.direction()).chain(awkward));
    for axis in axes {
        let (anchor, amount, rate) = (random.vector(-3.0, 3.0), random.between(-3.0, 3.0), random.between(-5.0, 5.0));
        let (across, none, still) = (axis.any_orthonormal_vector(), DVec3::ZERO, DQuat::IDENTITY);
        let (along, base_anchor) = ([axis * amount, axis * rate, none], anchor - axis * 4.0);
        let (twist, swing) = (DQuat::from_axis_angle(axis, amount), DQuat::from_axis_angle(across, amount.abs()));
        let ball = Joint::Ball { anchor, axis: Some(axis), cone: None, twist: None };
        let spring = Joint::Spring { anchor, base_anchor, length: 1.0, stiffness: 1.0, damping: 0.0 };
        for (joint, turn, motion, expected) in [
            (Joint::Hinge { anchor, axis: axis * 7.0, limits: None }, twist, [none, none, axis * rate], [amount, rate]),
            (Joint::Slider { axis, limits: None }, still, along, [amount, rate]),
            (ball, swing * twist, [none, none, across * rate + axis], [amount.abs(), rate]),
            (spring, twist, along, [4.0 + amount, rate]),
            (Joint::Rope { anchor, base_anchor, length: 9.0 }, swing, along, [4.0 + amount, rate]),
            (Joint::Fixed, still, [none; 3], [0.0; 2]),
        ] {
            let found = read(&mut random, joint, anchor, turn, motion);
            assert!((0..2).all(|at| (found[at] - expected[at]).abs() < 1e-6), "{joint:?}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn a_hinges_whole_turns_outlast_a_save_and_a_new_motor() {
    let mut simulation = weightless();
    let wheel = spawn(&mut simulation, crate_at(FAR).spinning([0.0, -20.0, 0.0]));
    let hinge = Joint::Hinge { anchor: FAR, axis: DVec3::Y, limits: None };
    let hinge = simulation.world_mut().add_joint(wheel, None, hinge).unwrap();
    run(&mut simulation, 60);
    let save = Save { exact: Vec::new(), ..Save::of(&simulation) };
    let mut simulation = save.open::<()>().unwrap().0;
    assert_near(simulation.world().joint(hinge).unwrap().position, -20.0, 0.05);
    simulation.world_mut().set_motor(hinge, Some(Motor::Speed { speed: -20.0, max_force: 1.0 })).unwrap();
    run(&mut simulation, 60);
    assert_near(simulation.world().joint(hinge).unwrap().position, -40.0, 0.1);
}

#[test]
fn break_limits_are_reported_hashed_and_saved() {
    let mut simulation = weightless();
    let body = spawn(&mut simulation, crate_at(FAR));
    let weld = simulation.world_mut().add_joint(body, None, Joint::Fixed).unwrap();
    let before = simulation.hash();
    simulation.world_mut().set_break_limits(weld, Some(5.0), None).unwrap();
    assert_ne!(simulation.hash(), before);
    let mut copy = reopened::<()>(&simulation);
    assert_eq!(copy.world().joint(weld).map(|it| (it.break_force, it.break_torque)), Some((Some(5.0), None)));
    copy.world_mut().set_break_limits(weld, None, None).unwrap();
    assert_eq!(copy.hash(), before);
}

#[test]
fn bad_joints_and_limits_are_refused_with_the_cure() {
    let mut simulation = weightless();
    let body = spawn(&mut simulation, crate_at(FAR));
    let ball = |axis, cone, twist| Joint::Ball { anchor: FAR, axis, cone, twist };
    let good = simulation.world_mut().add_joint(body, None, ball(Some(DVec3::Y), Some(PI), Some([-9.0, 9.0]))).unwrap();
    let (before, world, up) = (simulation.hash(), simulation.world_mut(), Some(DVec3::Y));
    let mut add = |base, joint| world.add_joint(body, base, joint).map(drop);
    let refusals = [
        (add(Some(body), Joint::Fixed), "name a different entity"),
        (add(None, ball(None, Some(1.0), None)), "give the `axis`"),
        (add(None, ball(None, None, Some([0.0, 1.0]))), "give the `axis`"),
        (add(None, ball(Some(DVec3::ZERO), None, None)), "give a direction"),
        (add(None, ball(up, Some(3.2), None)), "use a number from 0 to 3.14"),
        (add(None, ball(up, None, Some([1.0, 0.0]))), "the lesser first"),
        (add(None, Joint::Rope { anchor: FAR, base_anchor: FAR, length: -1.0 }), "`joint.rope.length` is negative"),
        (add(None, Joint::Rope { anchor: FAR, base_anchor: DVec3::NAN, length: 1.0 }), "three finite numbers"),
        (world.set_motor(good, Some(Motor::Speed { speed: 1.0, max_force: 1.0 })), "a hinge or a slider"),
        (world.set_break_limits(good, Some(1.0), Some(f64::NAN)), "`break_torque`"),
        (world.set_break_limits(good, Some(-1.0), None), "`break_force` is negative"),
        (world.set_break_limits(JointId(99), None, None), "no joint has the id 99"),
    ];
    for (refusal, cure) in refusals {
        assert!(refusal.as_ref().is_err_and(|error| error.to_string().contains(cure)), "{refusal:?} lacks {cure}");
    }
    assert_eq!((simulation.hash(), simulation.world().joint(JointId(99))), (before, None));
}
