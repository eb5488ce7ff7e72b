//! Joints that a scene file declares.

use std::f64::consts::{FRAC_PI_2, PI};

use farfield_sim::glam::DQuat;
use farfield_sim::world::{Joint, JointView, Motor};

use super::*;

const PAIR: &str =
    "[[entity]]\nname = 'frame'\nshape.box = 1\n[[entity]]\nname = 'door'\nshape.box = 1\nbody = 'dynamic'\n";

fn made(keys: &str) -> JointView {
    let simulation = start::<()>(&format!("{PAIR}[[joint]]\nentity = 'door'\n{keys}"));
    simulation.world().joints().next().unwrap()
}

#[test]
fn a_scenes_joints_are_in_degrees_and_take_their_ids_after_its_entities() {
    let hinge = made(
        "base = 'frame'\njoint.hinge = { anchor = [1, 2, 3], axis = [0, 1, 0], limits = [-90, 720] }\n\
         motor.speed = { speed = 180, max_force = 5 }\nbreak_force = 7\nbreak_torque = 8",
    );
    let (anchor, axis) = (DVec3::new(1.0, 2.0, 3.0), DVec3::Y);
    assert_eq!((hinge.id.0, hinge.entity, hinge.base), (3, EntityId(2), Some(EntityId(1))));
    assert_eq!(hinge.joint, Joint::Hinge { anchor, axis, limits: Some([-FRAC_PI_2, 4.0 * PI]) });
    assert_eq!(hinge.motor, Some(Motor::Speed { speed: PI, max_force: 5.0 }));
    assert_eq!((hinge.break_force, hinge.break_torque), (Some(7.0), Some(8.0)));

    let slider = made(
        "joint.slider = { axis = [0, 1, 0], limits = [-1, 2] }\nmotor.position = { target = 2, seconds = 3, max_force = 4 }",
    );
    assert_eq!((slider.base, slider.joint), (None, Joint::Slider { axis, limits: Some([-1.0, 2.0]) }));
    assert_eq!(slider.motor, Some(Motor::Position { target: 2.0, seconds: 3.0, max_force: 4.0 }));

    let (ends, base_anchor) = ("anchor = [1, 2, 3], base_anchor = [0, 1, 0], length = 4", DVec3::Y);
    let spring = Joint::Spring { anchor, base_anchor, length: 4.0, stiffness: 5.0, damping: 6.0 };
    let socket = Joint::Ball { anchor, axis: Some(axis), cone: Some(PI), twist: Some([0.0, FRAC_PI_2]) };
    for (keys, expected) in [
        ("joint = 'fixed'".to_owned(), Joint::Fixed),
        ("joint.ball.anchor = [1, 2, 3]".into(), Joint::Ball { anchor, axis: None, cone: None, twist: None }),
        ("joint.ball = { anchor = [1, 2, 3], axis = [0, 1, 0], cone = 180, twist = [0, 90] }".into(), socket),
        (format!("joint.rope = {{ {ends} }}"), Joint::Rope { anchor, base_anchor, length: 4.0 }),
        (format!("joint.spring = {{ {ends}, stiffness = 5, damping = 6 }}"), spring),
    ] {
        assert_eq!(made(&keys).joint, expected);
    }
}

#[test]
fn a_joint_in_another_convention_turns_as_a_spin_there_does() {
    let hinge =
        "joint.hinge = { anchor = [100, 0, 0], axis = [0, 0, 1] }\nmotor.speed = { speed = 90, max_force = 1e6 }";
    let wheel = |name, keys| format!("[[entity]]\nname = '{name}'\nshape.box = 50\nbody = 'dynamic'\n{keys}\n");
    let wheels = wheel("driven", "position = [100, 0, 0]") + &wheel("free", "spin = [0, 0, 90]");
    let mut simulation = start::<()>(&format!(
        "convention = 'unreal'\nworld.gravity = [0, 0, 0]\n{wheels}[[joint]]\nentity = 'driven'\n{hinge}"
    ));
    run(&mut simulation, 30);
    let [driven, free] = [1, 2].map(|id| get(&simulation, EntityId(id)));
    assert_agree(driven.spin(), free.spin(), 1e-3);
    assert_agree(driven.position(), DVec3::NEG_Z, 1e-6);

    let slider = made(
        "convention = 'sector'\njoint.slider = { axis = [0, 1, 0], limits = [0, 1024] }\nmotor.speed = { speed = 256, max_force = 9 }",
    );
    assert_eq!(slider.joint, Joint::Slider { axis: DVec3::NEG_Y, limits: Some([0.0, 2.0]) });
    assert_eq!(slider.motor, Some(Motor::Speed { speed: 0.5, max_force: 9.0 }));
}

#[test]
fn a_joint_holds_in_another_space_and_after_being_frozen() {
    let hung = |name, space, x| {
        format!(
            "[[entity]]\nname = '{name}'\nspace = '{space}'\nshape.box = 1\nbody = 'dynamic'\nposition = [{x}, 0, 0]\n\
             [[joint]]\nentity = '{name}'\njoint.ball.anchor = [{x}, 2, 0]\n"
        )
    };
    let mut simulation = start::<()>(&format!(
        "world.live_radius = 300\n[[space]]\nname = 'yard'\nposition = [0, 0, 40]\nradius = 20\ngravity = [0, -5, 0]\n\
         [[entity]]\nname = 'eye'\nobserver = true\n{}{}",
        hung("near", "yard", 0),
        hung("far", "root", 9000)
    ));
    let [eye, near, far] = ["eye", "near", "far"].map(|name| simulation.world().find(name).unwrap());
    run(&mut simulation, 60);
    assert_near(get(&simulation, near).position().length(), 0.0, 1e-3);
    assert_eq!((get(&simulation, far).is_frozen(), simulation.world().joints().count()), (true, 2));

    let mut simulation = reopened::<()>(&simulation);
    simulation.world_mut().teleport(eye, DVec3::X * 9000.0, DQuat::IDENTITY).unwrap();
    run(&mut simulation, 60);
    assert!(!get(&simulation, far).is_frozen());
    assert_near(get(&simulation, far).position().distance(DVec3::X * 9000.0), 0.0, 1e-3);
}

#[test]
fn joints_are_part_of_what_tells_one_scene_from_another() {
    let identity = |joint: &str| Scene::parse(&format!("{PAIR}{joint}")).unwrap().identity();
    assert_ne!(identity(""), identity("[[joint]]\nentity = 'door'\njoint = 'fixed'"));
}
