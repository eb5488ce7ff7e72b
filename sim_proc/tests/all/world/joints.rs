//! Joints, as a game makes and removes them.

use farfield_sim::world::{Joint, Motor};

use super::*;

#[test]
fn a_weld_holds_a_body_out_over_nothing_until_it_is_removed() {
    let mut simulation = start::<()>("");
    let post = spawn(&mut simulation, Spawn::cuboid([1.0; 3]).at(FAR));
    let arm = spawn(&mut simulation, crate_at(at(0.7, 0.0, 0.0)));
    let weld = simulation.world_mut().add_joint(arm, Some(post), Joint::Fixed).unwrap();
    assert_eq!(run(&mut simulation, 60), [], "the two overlap, but a weld keeps them from colliding");
    assert_near(offset(&simulation, arm).distance(DVec3::X * 0.7), 0.0, 1e-3);

    simulation.world_mut().remove_joint(weld).unwrap();
    run(&mut simulation, 180);
    assert!(offset(&simulation, arm).y < -2.0);
}

#[test]
fn a_hinged_pendulum_keeps_its_length_and_has_the_textbook_period() {
    let mut simulation = start::<()>("");
    let (length, angle) = (4.0_f64, 0.1_f64);
    let bob =
        spawn(&mut simulation, Spawn::sphere(0.05).dynamic().at(at(length * angle.sin(), -length * angle.cos(), 0.0)));
    simulation.world_mut().add_joint(bob, None, Joint::Hinge { anchor: FAR, axis: DVec3::Z, limits: None }).unwrap();
    let half_period = std::f64::consts::PI * (length / 9.81).sqrt();
    run(&mut simulation, (half_period * 60.0).round() as u64);
    assert_near(offset(&simulation, bob).length(), length, 1e-3);
    assert_near(offset(&simulation, bob).x, -length * angle.sin(), 0.02);
}

#[test]
fn motors_keep_a_speed_seek_a_position_and_respect_their_force() {
    let mut simulation = weightless();
    let wheel = spawn(&mut simulation, crate_at(FAR).mass(6.0));
    let world = simulation.world_mut();
    let hinge = world.add_joint(wheel, None, Joint::Hinge { anchor: FAR, axis: DVec3::Y, limits: None }).unwrap();
    world.set_motor(hinge, Some(Motor::Speed { speed: 3.0, max_force: 2.0 })).unwrap();
    run(&mut simulation, 60);
    // Its moment of inertia is 1, so the torque gives it 2 radians a second each second.
    assert_near(get(&simulation, wheel).spin().y, 2.0, 0.01);
    run(&mut simulation, 60);
    assert_near(get(&simulation, wheel).spin().y, 3.0, 0.01);

    let lift = spawn(&mut simulation, crate_at(at(5.0, 0.0, 0.0)));
    let world = simulation.world_mut();
    let rail = world.add_joint(lift, None, Joint::Slider { axis: DVec3::Y, limits: Some([-1.0, 3.0]) }).unwrap();
    for (target, reached) in [(2.0, 2.0), (-5.0, -1.0)] {
        simulation.world_mut().set_motor(rail, Some(Motor::Position { target, seconds: 1.0, max_force: 1e6 })).unwrap();
        run(&mut simulation, 150);
        assert_near(offset(&simulation, lift).distance(DVec3::new(5.0, reached, 0.0)), 0.0, 0.03);
    }
}

#[test]
fn a_slow_motor_is_not_put_to_sleep() {
    let mut simulation = weightless();
    let hand = spawn(&mut simulation, crate_at(FAR));
    let world = simulation.world_mut();
    let hinge = world.add_joint(hand, None, Joint::Hinge { anchor: FAR, axis: DVec3::Y, limits: None }).unwrap();
    world.set_motor(hinge, Some(Motor::Speed { speed: 0.01, max_force: 1e6 })).unwrap();
    run(&mut simulation, 600);
    assert_near(get(&simulation, hand).rotation().to_scaled_axis().y, 0.1, 0.002);
}

#[test]
fn a_spring_stretches_by_weight_over_stiffness() {
    let mut simulation = start::<()>("");
    let anchor = at(0.0, -2.0, 0.0);
    let weight = spawn(&mut simulation, crate_at(anchor).mass(10.0));
    let spring = Joint::Spring { anchor, base_anchor: FAR, length: 2.0, stiffness: 200.0, damping: 90.0 };
    simulation.world_mut().add_joint(weight, None, spring).unwrap();
    run(&mut simulation, 300);
    assert_near(offset(&simulation, weight).y, -2.0 - 98.1 / 200.0, 0.01);
}

#[test]
fn a_joint_goes_with_either_end_and_bad_ones_are_refused() {
    let mut simulation = floored();
    let [a, b] = [0.0, 2.0].map(|x| spawn(&mut simulation, crate_at(at(x, 0.5, 0.0))));
    let world = simulation.world_mut();
    let weld = world.add_joint(a, Some(b), Joint::Fixed).unwrap();
    assert!(world.set_motor(weld, Some(Motor::Speed { speed: 1.0, max_force: 1.0 })).is_err());
    assert!(world.add_joint(a, Some(a), Joint::Fixed).is_err());
    assert!(world.add_joint(world.find("floor").unwrap(), None, Joint::Fixed).is_err());
    assert!(world.add_joint(a, None, Joint::Slider { axis: DVec3::ZERO, limits: None }).is_err());
    run(&mut simulation, 5);
    assert_eq!(simulation.world().joints().count(), 1);
    simulation.world_mut().remove(b).unwrap();
    run(&mut simulation, 5);
    assert_eq!(simulation.world().joints().count(), 0);
}
