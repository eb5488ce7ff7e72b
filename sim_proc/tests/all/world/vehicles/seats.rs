//! Boarding vehicles, and driving, sailing and flying them with the stock controls.

use farfield_sim::shm::wire::PlayerId;

use super::super::characters::input;
use super::*;

const FIELD: &str = "[terrain]\nnoise = { height = 0 }\n[player]\nbody = 'character'\nposition = [2.5, 1, 0]\n\
    [[entity]]\nname = 'skiff'\nposition = [0, 0.5, 0]\nshape = { box = [2, 1, 4] }\nbody = 'dynamic'\ncraft = true\n";

struct Pilot {
    simulation: Simulation,
    player: PlayerId,
}

impl Pilot {
    fn of(mut simulation: Simulation) -> Self {
        let player = simulation.world_mut().join("ada").unwrap();
        run(&mut simulation, 30);
        Self { simulation, player }
    }

    fn own(&self) -> EntityView<'_> {
        get(&self.simulation, self.simulation.world().player(self.player).unwrap().entity().unwrap())
    }

    /// Holds some buttons, and `move_x` or `move_y` if those are among them, until `is_done` and for `ticks` at most.
    fn hold_until(&mut self, held: &[&str], ticks: u64, is_done: impl Fn(&Self) -> bool) -> bool {
        let set = |pilot: &mut Self, is_down: bool| {
            let buttons: Vec<_> =
                held.iter().filter(|&&name| !name.starts_with("move_")).map(|&name| (name, is_down)).collect();
            let change =
                input(&buttons, &["move_x", "move_y"].map(|axis| (axis, f64::from(is_down && held.contains(&axis)))));
            pilot.simulation.world_mut().set_input(pilot.player, &change).unwrap();
        };
        set(self, true);
        let is_done = (0..ticks).any(|_| {
            run(&mut self.simulation, 1);
            is_done(self)
        });
        set(self, false);
        is_done
    }

    fn hold(&mut self, held: &[&str], ticks: u64) {
        self.hold_until(held, ticks, |_| false);
    }

    /// Seated in one of the vehicles of `vale`.
    fn in_the_vale(vehicle: &str) -> Self {
        let mut pilot = Self::of(Simulation::new(&Scene::load("vale").unwrap(), GameKind::of::<()>(), 0).unwrap());
        let seat = named(&pilot.simulation, vehicle);
        pilot.simulation.world_mut().board(pilot.player, seat).unwrap();
        pilot
    }

    fn push_stick(&mut self, move_x: f64, move_y: f64, ticks: u64) {
        self.simulation
            .world_mut()
            .set_input(self.player, &input(&[], &[("move_x", move_x), ("move_y", move_y)]))
            .unwrap();
        run(&mut self.simulation, ticks);
    }

    /// The vehicle's velocity along its own axes, and the Y of its own up.
    fn motion(&self) -> (DVec3, f64) {
        let it = self.own();
        (it.rotation().inverse() * it.velocity(), (it.rotation() * DVec3::Y).y)
    }

    fn is_on_land(&self) -> bool {
        self.simulation.world().touching(self.own().id()).any(|other| other == EntityId::NONE)
    }

    fn is_in(&self, name: &str) -> bool {
        let world = self.simulation.world();
        world.declared(self.own().space()) == world.space(name).map(|space| space.id())
    }
}

#[test]
fn a_craft_climbs_hovers_and_comes_down_softly_and_its_pilot_steps_out_as_they_were() {
    let mut pilot = Pilot::of(start::<()>(FIELD));
    let walker = pilot.own().id();
    pilot.simulation.world_mut().set_data(walker, &7_u8).unwrap();
    pilot.hold(&["board"], 1);
    assert_eq!((pilot.own().name(), pilot.simulation.world().entity(walker).is_none()), (Some("skiff"), true));
    assert!(pilot.hold_until(&["jump", "run"], 600, |pilot| pilot.own().position().y > 300.0));
    pilot.hold(&[], 420);
    let hovering = pilot.own().position();
    pilot.simulation = reopened::<()>(&pilot.simulation);
    pilot.hold(&[], 60);
    assert!(pilot.own().position().distance(hovering) < 0.01, "it drifts to {}", pilot.own().position());

    assert!(pilot.hold_until(&["descend", "run"], 1200, |pilot| pilot.own().position().y < 0.6));
    assert!(pilot.own().velocity().length() < 2.5, "it lands at {}", pilot.own().velocity());
    pilot.hold(&["descend"], 30);
    let skiff = pilot.own().id();
    assert_eq!((pilot.is_on_land(), pilot.simulation.world_mut().vehicle(skiff).unwrap().thrust), (true, 0.0));
    pilot.hold(&["board"], 10);
    assert_eq!((pilot.own().ground(), pilot.own().data::<u8>()), (Some(EntityId::NONE), Some(7)));
    assert_near(pilot.own().position().x, -1.65, 0.05);
}

#[test]
fn by_hand_the_controls_are_the_engines_and_nothing_holds_it_up() {
    let mut pilot = Pilot::of(start::<()>(FIELD));
    pilot.hold(&["board", "assist"], 1);
    pilot.hold(&["jump", "run"], 60);
    assert_near(pilot.own().velocity().y, 40.0 - 9.81, 0.01);
    pilot.hold(&[], 60);
    assert_near(pilot.own().velocity().y, 40.0 - 2.0 * 9.81, 0.01);
}

#[test]
fn a_craft_takes_one_pilot_who_is_near_it_and_lets_them_out_where_there_is_room() {
    let wall = "[[entity]]\nposition = [-1.4, 2, 0]\nshape = { box = [0.1, 4, 10] }";
    let mut pilot = Pilot::of(start::<()>(&format!("{FIELD}{wall}")));
    pilot.hold(&["move_y"], 120);
    pilot.hold(&["board"], 1);
    assert_eq!(pilot.own().name(), None, "it is 8 m away");

    let world = pilot.simulation.world_mut();
    let (skiff, second) = (world.find("skiff").unwrap(), world.join("grace").unwrap());
    world.board(pilot.player, skiff).unwrap();
    assert!(world.board(second, skiff).unwrap_err().to_string().contains("somebody is flying it"));
    assert!(world.disembark(second).is_err());
    world.disembark(pilot.player).unwrap();
    assert_near(pilot.own().position().x, 1.65, 0.05);

    let error = Scene::parse("[[entity]]\nshape = { box = 1 }\ncraft = true").unwrap_err().to_string();
    assert!(error.contains("`craft` needs a body that forces move"), "{error}");
    assert!(start::<()>("").world().controls().buttons.iter().all(|button| button.name != "board"));
}

#[test]
fn the_shuttle_of_the_orbit_scene_is_boarded_and_flown_to_the_ground() {
    let mut scene = Scene::load("orbit").unwrap();
    scene.settings.tick_rate = 20.0;
    let mut pilot = Pilot::of(Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap());
    assert!(pilot.is_in("station") && pilot.own().ground().is_some());
    pilot.hold(&["move_y"], 45);
    pilot.hold(&["board"], 1);
    assert_eq!(pilot.own().name(), Some("shuttle"));

    pilot.hold(&["jump"], 6);
    pilot.simulation.world_mut().set_input(pilot.player, &input(&[], &[("look_x", -12.0)])).unwrap();
    let gaze = |pilot: &Pilot| {
        let world = pilot.simulation.world();
        world.relate(pilot.own().space(), "earth").unwrap().direction(world.player(pilot.player).unwrap().gaze())
    };
    assert!(pilot.hold_until(&["move_y", "run"], 400, |pilot| pilot.own().position().length() > 600.0));
    let before = gaze(&pilot);
    assert!(pilot.hold_until(&["move_y", "run"], 100, |pilot| pilot.is_in("earth")));
    assert!(gaze(&pilot).distance(before) < 0.07, "the view jumps on leaving the station");

    assert!(pilot.hold_until(&["descend", "run"], 3600, Pilot::is_on_land), "at {}", pilot.own().position().length());
    assert!(pilot.hold_until(&[], 600, |pilot| pilot.own().is_asleep()));
    pilot.hold(&["board"], 1);
    // It may have landed on a slope that is too steep to stand on.
    assert!(pilot.hold_until(&[], 600, |pilot| pilot.own().ground().is_some()));
    let earth = scene
        .spaces
        .iter()
        .find(|space| space.name == "earth")
        .unwrap()
        .planet
        .as_ref()
        .unwrap()
        .open(&scene.library)
        .unwrap();
    assert_eq!((pilot.is_in("earth"), pilot.own().ground()), (true, Some(EntityId::NONE)));
    assert_near(earth.altitude(pilot.own().position()), 1.0, 0.3);
    assert!(pilot.own().position().length() > 6371e3 + 5.0, "it has come down in the sea");
}

#[test]
fn the_shuttles_cabin_is_walked_into_and_its_pilot_gets_up_inside_it_in_flight() {
    let mut scene = Scene::load("orbit").unwrap();
    scene.settings.tick_rate = 20.0;
    let mut pilot = Pilot::of(Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap());
    let walker = pilot.own().id();
    pilot.simulation.world_mut().teleport(walker, dvec3(3.7, 1.0, -3.0), DQuat::IDENTITY).unwrap();
    pilot.simulation.world_mut().set_input(pilot.player, &input(&[], &[("look_x", -12.0)])).unwrap();
    pilot.hold(&["move_y"], 60);
    let stood = pilot.own().position();
    assert!(pilot.is_in("shuttle cabin"), "at {stood}");
    pilot.hold(&["board"], 1);
    pilot.hold(&["jump"], 6);
    assert!(pilot.hold_until(&["move_y", "run"], 400, |pilot| pilot.own().position().length() > 200.0));
    pilot.hold(&[], 60);
    pilot.hold(&["board"], 10);
    assert!(pilot.is_in("shuttle cabin") && pilot.own().ground().is_some());
    assert_close(pilot.own().position(), stood, 0.1);
}

#[test]
fn a_player_who_disconnects_in_a_seat_locks_nobody_out_and_keeps_their_character() {
    let mut pilot = Pilot::of(start::<()>(&format!(
        "{FLOOR}[player]\nbody = 'character'\nposition = [2, 1, 0]\n{}",
        car("position = [0, 0.54, 0]\nseat = {}")
    )));
    let walker = pilot.own().id();
    pilot.simulation.world_mut().set_data(walker, &7_u8).unwrap();
    pilot.hold(&["board"], 1);
    pilot.push_stick(0.0, 1.0, 120);
    pilot.simulation.world_mut().disconnect(pilot.player).unwrap();
    run(&mut pilot.simulation, 240);
    assert!(pilot.own().position().z < -15.0 && pilot.own().velocity().length() < 0.01);

    let (car, world) = (pilot.own().id(), pilot.simulation.world_mut());
    let second = world.join("grace").unwrap();
    world.board(second, car).unwrap();
    assert_eq!(world.vehicle(car).unwrap().parts[0].occupant, Some(second));
    world.join("ada").unwrap();
    assert_eq!((pilot.own().name(), pilot.own().data::<u8>()), (None, Some(7)));
}

#[test]
fn the_car_of_the_vale_drives_turns_brakes_and_reverses() {
    let mut pilot = Pilot::in_the_vale("car");
    let car = pilot.own().id();
    pilot.simulation.world_mut().teleport(car, dvec3(4e7, 0.7, -7_499_500.0), DQuat::IDENTITY).unwrap();
    pilot.push_stick(0.0, 1.0, 300);
    assert!(pilot.motion().0.z < -22.0, "{:?}", pilot.motion());
    pilot.push_stick(1.0, 0.3, 240);
    assert!(
        pilot.own().spin().y < -0.25 && pilot.motion().1 > 0.98 && pilot.motion().0.x.abs() < 3.0,
        "{:?}",
        pilot.motion()
    );
    pilot.push_stick(0.0, -1.0, 300);
    assert!(pilot.motion().0.z > 3.0, "{:?}", pilot.motion());
}

#[test]
fn the_boat_of_the_vale_gets_under_way_and_turns_without_capsizing() {
    let mut pilot = Pilot::in_the_vale("boat");
    pilot.push_stick(0.0, 1.0, 600);
    assert!(pilot.motion().0.z < -9.0 && pilot.motion().1 > 0.95, "{:?}", pilot.motion());
    pilot.push_stick(1.0, 1.0, 300);
    assert!(
        (-1.2..-0.3).contains(&pilot.own().spin().y) && pilot.motion().1 > 0.9,
        "{:?} {}",
        pilot.motion(),
        pilot.own().spin()
    );
}

#[test]
fn the_aeroplane_of_the_vale_takes_off_climbs_and_banks_into_a_coordinated_turn() {
    let mut pilot = Pilot::in_the_vale("aeroplane");
    assert!(pilot.hold_until(&["run"], 600, |pilot| pilot.motion().0.z < -27.0), "{:?}", pilot.motion());
    pilot.push_stick(0.0, -0.6, 70);
    pilot.push_stick(0.0, 0.0, 720);
    assert!(
        pilot.own().position().y > 50.0 && pilot.motion().0.z < -25.0,
        "{} {:?}",
        pilot.own().position(),
        pilot.motion()
    );
    pilot.push_stick(0.6, 0.0, 300);
    // In a level turn, the rate is g tan(bank) / v.
    let ((velocity, _), right) = (pilot.motion(), pilot.own().rotation() * DVec3::X);
    assert!(velocity.x.abs() < 1.0 && right.y < -0.4, "{velocity} {right}");
    assert_within(-pilot.own().spin().y, G * (-right.y).asin().tan() / velocity.length(), 0.15);
}
