//! Groups, thrust and collisions on rails, and the pace of the clock.

use farfield_sim::world::Joint;

use super::*;

const LOW: f64 = 7e6;

fn unobserved(warp: f64) -> Simulation {
    start::<()>(&format!("world = {{ gm = {EARTH_GM:e}, live_radius = 100, warp = {warp:?} }}"))
}

/// A crate on the low circle, `up` metres from its plane.
fn satellite(up: f64) -> Spawn {
    crate_at(DVec3::new(LOW, up, 0.0)).moving(on_circle(LOW, 0.0).1)
}

/// Runs until the spaces' clock has come to `seconds`, which must be a whole number of ticks at the warp.
fn run_until(simulation: &mut Simulation, seconds: f64) -> Vec<Event> {
    let mut events = Vec::new();
    while simulation.world().space_clock() < seconds * (1.0 - 1e-12) {
        events.extend(run(simulation, 1));
    }
    assert_near(simulation.world().space_clock(), seconds, seconds * 1e-12);
    events
}

/// Where a body that starts on the low circle is after `seconds` of `thrust`, by small Runge-Kutta steps.
fn integrated(thrust: DVec3, drag: f64, seconds: f64) -> DVec3 {
    let slope = |[position, velocity]: [DVec3; 2]| {
        [velocity, thrust - velocity * drag - position * EARTH_GM / position.length().powi(3)]
    };
    let (mut state, step) = (<[DVec3; 2]>::from(on_circle(LOW, 0.0)), seconds / 20_000.0);
    for _ in 0..20_000 {
        let ahead = |by: [DVec3; 2], share: f64| slope([0, 1].map(|it| state[it] + by[it] * share * step));
        let first = slope(state);
        let second = ahead(first, 0.5);
        let third = ahead(second, 0.5);
        let fourth = ahead(third, 1.0);
        state = [0, 1].map(|it| state[it] + (first[it] + 2.0 * (second[it] + third[it]) + fourth[it]) * step / 6.0);
    }
    state[0]
}

#[test]
fn a_jointed_group_coasts_about_its_centre_of_mass_and_keeps_its_spin() {
    let hinge = Joint::Hinge { anchor: DVec3::X * LOW, axis: DVec3::Y, limits: None };
    for joint in [Joint::Fixed, hinge] {
        let mut simulation = unobserved(600.0);
        // It turns at 0.1 rad/s about X, around a centre of mass on the circle.
        let part = |up: f64, mass| {
            satellite(up).mass(mass).spinning([0.1, 0.0, 0.0]).moving(on_circle(LOW, 0.0).1 + DVec3::Z * 0.1 * up)
        };
        let [heavy, light] = [part(-1.0, 300.0), part(3.0, 100.0)].map(|it| spawn(&mut simulation, it));
        simulation.world_mut().add_joint(light, Some(heavy), joint).unwrap();
        run_until(&mut simulation, 500.0);
        let mut simulation = reopened::<()>(&simulation);
        run_until(&mut simulation, 1_000.0);
        let (sin, cos) = 100.0_f64.sin_cos();
        for (id, arm) in [(heavy, -1.0), (light, 3.0)] {
            assert!(get(&simulation, id).is_coasting());
            assert_close(
                get(&simulation, id).position(),
                on_circle(LOW, 1_000.0).0 + DVec3::new(0.0, cos, sin) * arm,
                1e-3,
            );
        }
    }
}

#[test]
fn a_group_that_loses_a_part_or_is_struck_goes_on_from_where_it_is() {
    let mut simulation = unobserved(600.0);
    let [a, b, c] = [-2.0, 0.0, 2.0].map(|up| spawn(&mut simulation, satellite(up).mass(10.0)));
    [a, c].into_iter().for_each(|part| _ = simulation.world_mut().add_joint(part, Some(b), Joint::Fixed).unwrap());
    run_until(&mut simulation, 100.0);
    [a, c].into_iter().for_each(|part| simulation.world_mut().remove(part).unwrap());
    run_until(&mut simulation, 200.0);
    assert_close(get(&simulation, b).position(), on_circle(LOW, 200.0).0, 1e-3);
    simulation.world_mut().apply_impulse(b, DVec3::Y * 10.0, DVec3::ZERO).unwrap();
    run_until(&mut simulation, 210.0);
    assert_near(get(&simulation, b).position().y, 10.0, 1e-3);
}

#[test]
fn steady_thrust_and_drag_give_one_path_at_any_warp_watched_or_not() {
    let thrust = DVec3::new(0.0, 0.3, -0.5);
    for (warp, is_watched, drag) in [(6e2, false, 0.0), (6e4, true, 0.0), (1.8e5, false, 0.0), (6e3, true, 1e-5)] {
        let mut simulation = unobserved(warp);
        let mut ship = satellite(0.0).accelerating(thrust);
        (ship.blueprint.observer, ship.blueprint.drag) = (is_watched, drag);
        let ship = spawn(&mut simulation, ship);
        assert_eq!(run_until(&mut simulation, 3_000.0), [], "the warp goes on");
        assert_close(get(&simulation, ship).position(), integrated(thrust, drag, 3_000.0), 0.1);
    }
}

#[test]
fn a_force_in_every_tick_acts_on_an_unobserved_body_for_the_warped_time() {
    let mut simulation = unobserved(600.0);
    let probe = spawn(&mut simulation, satellite(0.0).mass(100.0));
    for _ in 0..50 {
        simulation.world_mut().apply_force(probe, DVec3::Y * 20.0, DVec3::ZERO).unwrap();
        run(&mut simulation, 1);
    }
    assert_close(get(&simulation, probe).position(), integrated(DVec3::Y * 0.2, 0.0, 500.0), 0.01);
}

#[test]
fn unobserved_bodies_collide_at_any_warp_and_the_clock_makes_up_the_time() {
    // Equal balls meet head on after 10 s, or a quarter of a turn, and each goes back the way that it came.
    let quarter = std::f64::consts::FRAC_PI_2 * (LOW.powi(3) / EARTH_GM).sqrt();
    for (warp, meets) in [(1.0, 10.0), (60.0, 10.0), (6e4, quarter), (1.2e6, quarter)] {
        let mut simulation = unobserved(warp);
        let ball = |(position, velocity): (DVec3, DVec3)| {
            Spawn::sphere(0.5).dynamic().restitution(1.0).at(position).moving(velocity)
        };
        let opposite = on_circle(LOW, 2.0 * meets);
        let [a, _] = [on_circle(LOW, 0.0), (opposite.0, -opposite.1)].map(|state| spawn(&mut simulation, ball(state)));
        let (ticks, mut events) = (if warp < 100.0 { (720.0 / warp) as u64 + 12 } else { 12 }, Vec::new());
        while events.iter().all(|event| !matches!(event, Event::ContactBegan { .. })) {
            assert!(simulation.world().space_clock() < meets + 0.1, "they have passed at a warp of {warp}");
            events = run(&mut simulation, 1);
        }
        assert_near(simulation.world().space_clock(), meets, 0.04);
        assert_close(get(&simulation, a).velocity(), -on_circle(LOW, meets).1, 1.0);
        if warp <= 60.0 {
            run(&mut simulation, ticks);
            let world = simulation.world();
            assert_near(world.space_clock(), world.tick_count() as f64 * warp / 60.0, 1e-9);
            assert!(get(&simulation, a).is_coasting() && world.warp() == warp);
        }
    }
}

#[test]
fn a_sphere_of_influence_is_entered_at_one_moment_at_any_warp_watched_or_not() {
    let scene = format!(
        "world = {{ gm = {EARTH_GM:e}, live_radius = 100 }}\n[[space]]\nname = 'moon'\ngm = 4.9e12\nradius = 1e7\norbit.periapsis = 3.8e8"
    );
    let ends = [(1.0, true), (1.0, false), (7.0, true), (120.0, false), (1_200.0, false)].map(|(warp, is_watched)| {
        let mut simulation = start::<()>(&scene);
        let mut probe = crate_at(DVec3::X * (3.7e8 - 9_876.0)).moving([2e3, 0.0, -1e3]);
        probe.blueprint.observer = is_watched;
        let probe = spawn(&mut simulation, probe);
        while simulation.world().space_clock() < 20.0 - 1e-9 {
            let left = (20.0 - simulation.world().space_clock()) * 60.0;
            simulation.world_mut().set_warp(left.min(warp)).unwrap();
            run(&mut simulation, 1);
        }
        assert_eq!(get(&simulation, probe).space(), space(&simulation, "moon"));
        get(&simulation, probe).velocity()
    });
    // A tick's error in the moment would be 0.8 mm/s.
    ends.iter().for_each(|&end| assert_close(end, ends[0], 1e-6));
}

#[test]
fn cargo_that_is_thrown_under_warp_gives_its_momentum_to_the_ship() {
    let mut simulation = start::<()>(
        "world = { gravity = [0, 0, 0], warp = 100 }\n[[space]]\nname = 'hold'\nride = 'ship'\n\
         [[entity]]\nname = 'ship'\nshape.box = 20\nbody = 'dynamic'\nmass = 900\nvelocity = [0, 0, 50]\n\
         [[entity]]\nspace = 'hold'\nshape.box = [1, 9, 9]\nposition = [5, 0, 0]",
    );
    let (ship, cargo) =
        (named(&simulation, "ship"), spawn(&mut simulation, crate_at(DVec3::ZERO).in_space("hold").mass(100.0)));
    run(&mut simulation, 5);
    simulation.world_mut().apply_impulse(cargo, DVec3::X * 1e3, DVec3::ZERO).unwrap();
    run(&mut simulation, 60);
    assert!(get(&simulation, ship).is_coasting());
    assert_close(get(&simulation, ship).velocity(), DVec3::new(1.0, 0.0, 50.0), 1e-3);
}

#[test]
fn a_warp_that_takes_too_many_steps_or_never_catches_up_is_lowered_and_told() {
    // Two crates tumble side by side, each always about to strike the other.
    let mut simulation = start::<()>("world = { gravity = [0, 0, 0], live_radius = 1, warp = 1e9 }");
    for y in [0.0, 1.5] {
        spawn(&mut simulation, crate_at(DVec3::Y * y).spinning([0.0, 1.0, 0.0]));
    }
    let events = run(&mut simulation, 1);
    let (warp, clock) = (simulation.world().warp(), simulation.world().space_clock());
    assert!(events == [Event::Warped { warp }] && warp == clock * 60.0 && (1e4..1e8).contains(&warp), "{events:?}");

    // A ball rattles between two walls, and so is never free to coast.
    let mut simulation = start::<()>("world = { gravity = [0, 0, 0], live_radius = 1, warp = 1e3 }");
    for x in [-1.5, 1.5] {
        spawn(&mut simulation, Spawn::cuboid([1.0, 9.0, 9.0]).restitution(1.0).at([x, 0.0, 0.0]));
    }
    spawn(&mut simulation, Spawn::sphere(0.5).dynamic().restitution(1.0).moving([100.0, 0.0, 0.0]));
    let is_warp = |event: &Event| matches!(event, Event::Warped { .. });
    assert!(!run(&mut simulation, 600).iter().any(is_warp));
    assert_eq!(Vec::from_iter(run(&mut simulation, 2).into_iter().filter(is_warp)), [Event::Warped { warp: 1.0 }]);
}

#[test]
fn a_crate_that_slides_along_a_slab_under_warp_goes_on_sliding() {
    let mut simulation = start::<()>("world = { gravity = [0, 0, 0], warp = 20 }");
    let slab = spawn(&mut simulation, Spawn::cuboid([8.0, 1.0, 8.0]).dynamic().friction(0.0).moving([50.0, 0.0, 0.0]));
    let slider = spawn(&mut simulation, crate_at(DVec3::Y * 0.999).friction(0.0).moving([51.0, 0.0, 0.0]));
    run(&mut simulation, 400);
    let apart = get(&simulation, slider).position() - get(&simulation, slab).position();
    assert_all_near([apart.x, simulation.world().space_clock()], [400.0 / 3.0; 2], 1e-3);
}
