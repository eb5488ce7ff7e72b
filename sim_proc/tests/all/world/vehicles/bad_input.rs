//! Equipment, air and water that are refused, with the place and the cure.

use super::*;

#[test]
fn a_scene_with_bad_equipment_air_or_water_is_refused_with_the_place_and_the_cure() {
    let body = |keys| format!("[[entity]]\nbody = 'dynamic'\nshape.box = 1\n{keys}");
    let cases = [
        (body("wheels = [{ radius = 0.3 }, { radius = 0 }]"), ["wheels[1].radius", ":4"]),
        (body("wheels = [{ position = [0, 0, 1] }]"), ["wheels[0]", "radius"]),
        (body("thrusters = [{ thrust = 10, isp = 300 }]"), ["thrusters[0]", "`tank`"]),
        (body("thrusters = [{ thrust = 10, direction = [0, 0, 0] }]"), ["thrusters[0].direction", ":4"]),
        (body("tank = { fuel = 10, capacity = 5 }"), ["tank.", ":4"]),
        (body("wings = [{ area = -1 }]"), ["wings[0].area", ":4"]),
        (body("reaction_wheel.torque = 1\ncontrols.throttle = 2"), ["controls.throttle", ":5"]),
        ("[[entity]]\nshape.box = 1\nwheels = [{ radius = 1 }]".into(), ["equipment", "dynamic"]),
        ("[[entity]]\nshape.sphere = 1\nwater = true".into(), ["water", "box"]),
        (
            "[world]\nair.levels = [{ height = 10, density = 1 }, { height = 5, density = 2 }]".into(),
            ["levels[1].height", "from the lowest"],
        ),
        ("[world]\nair = 'mars'".into(), ["air", "earth"]),
    ];
    for (scene, words) in cases {
        let error = Scene::parse(&scene).unwrap_err().to_string();
        assert!(words.iter().all(|word| error.contains(word)), "{words:?} are not all in: {error}");
    }
}

#[test]
fn a_call_that_makes_no_sense_is_refused_and_changes_nothing() {
    let mut rig = Rig::near("", &format!("{FLOOR}{}", car("position = [0, 0.54, 0]")));
    let (car, floor, hash) = (rig.id("car"), rig.id("floor"), rig.simulation.hash());
    let (world, mut wild, mut plan) =
        (rig.world(), VehicleControls::default(), farfield_sim::world::FlightPlan::default());
    (wild.steer, plan.seconds) = (f64::NAN, Some(-1.0));
    let refusals = [
        (world.set_controls(car, wild), "steer"),
        (world.set_controls(floor, VehicleControls::default()), "no equipment"),
        (world.set_fuel(car, 1.0), "no `tank`"),
        (world.decouple(car), "no `decoupler`"),
        (world.undock(car), "no `docking_port`"),
        (world.open_parachute(car), "no `parachute`"),
        (world.set_wind("root", DVec3::X), "no `air`"),
        (world.predict(car, &Default::default()).map(drop), "has no orbit"),
        (world.set_flight_plan(car, Some(plan)), "`seconds`"),
    ];
    for (result, words) in refusals {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(words)), "{result:?}");
    }
    assert_eq!(rig.simulation.hash(), hash);
}
