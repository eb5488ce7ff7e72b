//! What `find_path` answers.

use farfield_sim::content::Body;
use farfield_sim::glam::{DQuat, DVec2, Vec3Swizzles};
use farfield_sim::world::Random;

use super::*;

#[test]
fn open_ground_is_crossed_in_one_straight_line() {
    let mut simulation = floored();
    // The last starts where four tiles meet, and runs along their edges.
    for (from, to) in [
        ([-50.0, 0.0, -20.0], [61.3, 0.0, 47.7]),
        ([1.0, 0.0, 1.0], [1.5, 0.0, 1.0]),
        ([4.75, 0.0, 0.5], [68.75, 0.0, 0.5]),
    ] {
        let path = find(&mut simulation, query(from, to));
        assert_eq!((path.points.len(), path.shortfall), (2, None), "{path:?}");
        assert!(
            path.points[0].abs_diff_eq(from.into(), 1e-6) && path.points[1].abs_diff_eq(to.into(), 1e-6),
            "{path:?}"
        );
    }
}

#[test]
fn a_path_around_obstacles_across_three_cells_has_the_same_shape_at_the_origin_and_far_out() {
    // Walls that reach in from alternate sides, each past the straight line: their X and their tip's Z.
    let walls = [(200.1, 7.3), (300.7, -9.1), (410.3, 6.2), (505.9, -5.7), (530.2, 4.4)];
    let (from, to) = (DVec3::new(180.3, 0.0, 0.1), DVec3::new(560.7, 0.0, 0.1));
    let shape_at = |origin: DVec3| {
        let mut simulation = start::<()>("[world]\nlive_radius = 50");
        spawn(&mut simulation, Spawn::cuboid([1000.0, 1.0, 50.0]).at(origin + DVec3::new(400.0, -0.5, 0.0)));
        for (x, tip) in walls {
            let middle = DVec3::new(x, 2.0, tip - 20.0 * f64::signum(tip));
            spawn(&mut simulation, Spawn::cuboid([1.0, 4.0, 40.0]).at(origin + middle));
        }
        run(&mut simulation, 1);
        assert_eq!(simulation.world().counts().live, 0, "frozen walls count too");
        let mut path = simulation.world_mut().find_path(PathQuery::new(origin + from, origin + to)).unwrap();
        path.points.iter_mut().for_each(|point| *point -= origin);
        path
    };

    let (near, far) = (shape_at(DVec3::ZERO), shape_at(DVec3::new(40_000_000.0, 0.0, -7_499_776.0)));
    assert_eq!((near.shortfall, far.shortfall, near.points.len()), (None, None, far.points.len()));
    for (near, far) in near.points.iter().zip(&far.points) {
        assert!(near.abs_diff_eq(*far, 1e-7), "{near} and {far}");
    }
    for (x, tip) in walls {
        for point in along(&far).filter(|point| (point.x - x).abs() < 0.5) {
            assert!(
                (RADIUS / 2.0..1.0).contains(&(point.z.abs() - f64::abs(tip))),
                "{point} should round the wall at {x}"
            );
        }
    }
    let taut: Vec<_> = [from].into_iter().chain(walls.map(|(x, tip)| DVec3::new(x, 0.0, tip))).chain([to]).collect();
    let least: f64 = taut.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    assert!((least..least + 3.0).contains(&far.length()), "{} against {least}", far.length());
}

#[test]
fn paths_through_random_clutter_keep_clear_of_it_and_are_short() {
    let mut random = Random::new(4);
    for _ in 0..6 {
        let mut simulation = floored();
        // One to a plot, so that a way always leads between them.
        let plots = (0..144).map(|plot| DVec2::new(f64::from(plot % 12), f64::from(plot / 12)) * 6.0 + 3.0);
        let clutter: Vec<_> = plots
            .map(|middle| {
                let size = DVec3::new(random.range(0.1..3.0), random.range(0.8..5.0), random.range(0.1..3.0));
                let (turn, place) =
                    (DQuat::from_rotation_y(random.range(0.0..6.3)), DVec3::new(middle.x, size.y / 2.0, middle.y));
                spawn(&mut simulation, Spawn::cuboid(size).at(FAR + place).rotated(turn));
                (place, turn, size / 2.0)
            })
            .collect();
        for _ in 0..8 {
            let [from, to] = [(); 2].map(|()| [random.index(13), 0, random.index(13)].map(|line| line as f64 * 6.0));
            let path = find(&mut simulation, query(from, to));
            assert_eq!(path.shortfall, None, "from {from:?} to {to:?}");
            assert!(path.length() <= DVec3::from(from).distance(to.into()) * 1.15, "{path:?}");
            for point in along(&path) {
                let (place, turn, half) =
                    clutter[(point.x / 6.0).min(11.0) as usize + 12 * (point.z / 6.0).min(11.0) as usize];
                let gap = ((turn.inverse() * (point - place)).abs() - half).xz().max(DVec2::ZERO).length();
                assert!(gap > RADIUS / 4.0 && point.y.abs() < 1e-6, "{point} is {gap} m from the box at {place}");
            }
        }
    }
}

#[test]
fn every_shape_is_an_obstacle_but_only_if_it_is_fixed_and_solid() {
    let ring =
        (0..12).map(|corner| DQuat::from_rotation_y(f64::from(corner) * std::f64::consts::FRAC_PI_6) * DVec3::X * 2.1);
    let sheet = [[0.0, -1.0, -2.0], [0.0, -1.0, 2.0], [0.0, 3.0, 2.0], [0.0, 3.0, -2.0]];
    let drum = || Spawn::cylinder(2.0, 4.0);
    let cases = [
        (Spawn::sphere(2.0), true),
        (Spawn::capsule(2.0, 6.0), true),
        (Spawn::hull(ring.flat_map(|point| [point - DVec3::Y, point + DVec3::Y])), true),
        (Spawn::mesh(sheet, [[0, 1, 2], [0, 2, 3]]), true),
        (drum(), true),
        (drum().dynamic(), false),
        (drum().kinematic(), false),
        (drum().sensor(), false),
        (drum().body(Body::None), false),
    ];
    for (thing, blocks) in cases {
        let mut simulation = floored();
        spawn(&mut simulation, thing.clone().at(at(15.0, 1.0, 15.0)));
        let path = find(&mut simulation, query([9.0, 0.0, 15.0], [21.0, 0.0, 15.0]));
        let swerve = along(&path).map(|point| (point.z - 15.0).abs()).fold(0.0, f64::max);
        assert!(if blocks { (2.1..3.0).contains(&swerve) } else { swerve < 1e-6 }, "{swerve} m for {thing:?}");
    }
}

#[test]
fn a_planet_is_walked_on_like_any_floor() {
    let mut simulation = start::<()>("");
    spawn(&mut simulation, Spawn::sphere(6e6).at(at(0.0, -6e6, 0.0)));
    let path = find(&mut simulation, query([0.0; 3], [20.0, 0.0, 9.0]));
    assert_eq!((path.points.len(), path.shortfall), (2, None));
    assert_near(path.points[1].y, -(20.0 * 20.0 + 9.0 * 9.0) / 12e6, 1e-5);
}

#[test]
fn a_bridge_and_the_ground_beneath_it_are_different_floors() {
    let mut simulation = with_bridge(floored());
    let under = find(&mut simulation, query([10.0, 0.0, -8.0], [10.0, 0.0, 8.0]));
    assert_eq!(under.points, [DVec3::new(10.0, 0.0, -8.0), DVec3::new(10.0, 0.0, 8.0)]);

    let up = find(&mut simulation, query([10.0, 0.0, 0.0], [10.0, 3.0, 0.0]));
    assert_eq!(up.shortfall, None);
    assert!(up.points.last().unwrap().abs_diff_eq(DVec3::new(10.0, 3.0, 0.0), 1e-4), "{up:?}");
    assert!((58.0..64.0).contains(&up.length()), "it goes by the foot of the stairs, 30 m away: {up:?}");
    let first_corner = up.points[1];
    assert!(first_corner.x < -13.0, "it heads straight for the side of the stairs: {up:?}");
    for point in along(&up).filter(|point| point.y > 0.4) {
        let tread = (((point.x + 20.0) / 0.5).ceil() * 0.25).min(3.0);
        assert!(point.z.abs() < 1.5 && (point.y - tread).abs() < 0.45, "{point} is not on the stairs or the deck");
    }
}

#[test]
fn the_agent_decides_which_doors_roofs_steps_and_slopes_are_passed() {
    let gait = |step_height, max_slope| {
        let mut agent = Agent::default();
        (agent.step_height, agent.max_slope) = (step_height, max_slope);
        agent
    };
    let passes = |build: &dyn Fn(&mut Simulation), goal_height: f64, agent: Agent| {
        let mut simulation = start::<()>("");
        block(&mut simulation, [6.0, -1.0, 6.0], [30.0, 0.0, 14.0]);
        build(&mut simulation);
        match find(&mut simulation, query([8.0, 0.0, 10.0], [28.0, goal_height, 10.0]).by(agent)).shortfall {
            None => true,
            Some(Shortfall::Unreachable) => false,
            other => panic!("{other:?}"),
        }
    };
    let door = |simulation: &mut Simulation| {
        block(simulation, [18.0, 0.0, 6.0], [18.3, 4.0, 9.4]);
        block(simulation, [18.0, 0.0, 10.6], [18.3, 4.0, 14.0]);
    };
    assert!(passes(&door, 0.0, Agent::default()) && !passes(&door, 0.0, Agent::new(0.65, 1.8)));
    let roof = |simulation: &mut Simulation| _ = block(simulation, [16.0, 2.0, 6.0], [20.0, 2.3, 14.0]);
    assert!(passes(&roof, 0.0, Agent::default()) && !passes(&roof, 0.0, Agent::new(0.35, 2.1)));
    let step = |simulation: &mut Simulation| _ = block(simulation, [18.0, 0.0, 6.0], [30.0, 0.6, 14.0]);
    assert!(passes(&step, 0.6, gait(0.7, 46.0)) && !passes(&step, 0.6, Agent::default()));
    let ramp = |simulation: &mut Simulation| {
        let side =
            |z| [at(14.0, 0.0, z), at(19.0, 4.0, z), at(30.0, 4.0, z), at(30.0, 0.0, z)].map(|point| point - FAR);
        spawn(simulation, Spawn::hull([6.0, 14.0].into_iter().flat_map(side)).at(FAR));
    };
    // The ramp rises at 38.7 degrees.
    assert!(passes(&ramp, 4.0, gait(0.0, 40.0)) && !passes(&ramp, 4.0, gait(0.4, 37.0)));
}

#[test]
fn a_wall_counts_from_the_moment_that_it_appears_moves_or_goes() {
    let mut simulation = floored();
    let length = |simulation: &mut Simulation| find(simulation, query([10.0, 0.0, 15.0], [20.0, 0.0, 15.0])).length();
    assert_near(length(&mut simulation), 10.0, 1e-6);
    let wall = block(&mut simulation, [15.0, 0.0, 10.0], [15.2, 3.0, 20.0]);
    assert_near(length(&mut simulation), 2.0 * f64::hypot(5.0, 5.0 + RADIUS), 0.7);
    simulation.world_mut().teleport(wall, at(15.1, 1.5, 18.0), DQuat::IDENTITY).unwrap();
    assert_near(length(&mut simulation), 2.0 * f64::hypot(5.0, 2.0 + RADIUS), 0.5);
    simulation.world_mut().remove(wall).unwrap();
    assert_near(length(&mut simulation), 10.0, 1e-6);
}

#[test]
fn a_path_that_falls_short_says_why_and_goes_as_near_as_it_can() {
    let mut simulation = floored();
    block(&mut simulation, [20.0, 0.0, -10.0], [40.0, 12.0, 10.0]);
    let mut answer = |query| find(&mut simulation, query);

    let roof = answer(query([0.0; 3], [22.0, 12.0, 0.0]));
    assert_eq!(roof.shortfall, Some(Shortfall::Unreachable));
    assert!(roof.points.last().unwrap().abs_diff_eq(DVec3::new(20.0 - RADIUS, 0.0, 0.0), 0.3), "{roof:?}");
    let around = query([0.0; 3], [45.0, 0.0, 0.0]);
    assert_eq!((answer(around).shortfall, answer(around.within(50.0)).shortfall), (None, Some(Shortfall::TooFar)));

    for (query, shortfall) in [
        (query([0.0, 9.0, 0.0], [5.0, 0.0, 0.0]), Shortfall::StartOffMesh),
        (query([0.0; 3], [30.0, 0.0, 0.0]), Shortfall::GoalOffMesh),
        (query([0.0; 3], [-5000.0, 0.0, 0.0]), Shortfall::TooFar),
        (query([0.0; 3], [0.0, 1000.0, 0.0]), Shortfall::TooFar),
    ] {
        let path = answer(query);
        assert_eq!((path.shortfall, path.points.len()), (Some(shortfall), 0));
    }
    assert_eq!(answer(query([0.0, 9.0, 0.0], [5.0, 0.0, 0.0]).snapping(10.0)).points[0], DVec3::ZERO);
}

#[test]
fn a_senseless_query_is_refused_with_its_rule() {
    let mut simulation = floored();
    let good = query([0.0; 3], [1.0, 0.0, 0.0]);
    for (query, rule) in [
        (query([f64::NAN; 3], [0.0; 3]), "start"),
        (query([0.0; 3], [1e300; 3]), "goal"),
        (good.by(Agent::new(0.0, 1.0)), "radius is 0; to find a path it must be from 0.01 to 100"),
        (good.by(Agent::new(0.1, 9.0)), "height is 9"),
        (good.snapping(f64::NAN), "snap"),
        (good.within(1e9), "from 0 to 4096 m"),
    ] {
        let refusal = simulation.world_mut().find_path(query).unwrap_err().to_string();
        assert!(refusal.contains(rule), "{refusal}");
    }
}

#[test]
fn no_heap_of_rubble_spoils_the_tile_that_it_lies_in() {
    let mut random = Random::new(5);
    for heap in 0..6 {
        let mut simulation = floored();
        for _ in 0..80 {
            let size = DVec3::new(random.range(0.1..8.0), random.range(0.1..0.6), random.range(0.1..8.0));
            let place = at(random.range(12.0..30.0), random.range(0.0..1.0).powi(3) * 9.0, random.range(10.0..26.0));
            let shape = if random.index(8) == 0 { Spawn::sphere(size.x / 3.0) } else { Spawn::cuboid(size) };
            let [yaw, pitch, roll] = [360.0, 25.0, 25.0].map(|most| random.range(0.0..most));
            spawn(&mut simulation, shape.at(place).turned(yaw, pitch, roll));
        }
        let beside = find(&mut simulation, query([8.0, 0.0, 2.0], [34.0, 0.0, 2.0]));
        assert_eq!((beside.points.len(), beside.shortfall), (2, None), "heap {heap}");
    }
}
