//! Kepler orbit propagation, compared with numerical integration of Newton's law.

use farfield_shm::coords::Orbit;
use glam::DVec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Classical Runge–Kutta, in units where gm is 1.
fn stepped(mut state: [DVec3; 2], seconds: f64) -> [DVec3; 2] {
    const STEPS: u32 = 2_000;
    let step = seconds / f64::from(STEPS);
    for _ in 0..STEPS {
        let mut slope = [DVec3::ZERO; 2];
        let start = state;
        for (ahead, weight) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            let [position, velocity] = [0, 1].map(|part| start[part] + slope[part] * ahead * step);
            slope = [velocity, -position / position.length().powi(3)];
            state = [0, 1].map(|part| state[part] + slope[part] * weight * step / 6.0);
        }
    }
    state
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_conic_follows_newtons_law_forward_and_back_and_knows_when_it_gets_there(
        share_of_escape in prop_oneof![0.6..3.0, Just(1.0), Just(1.0 - 1e-12), Just(1.0 + 1e-12)],
        climb in -0.6_f64..0.6,
        seconds in -4.0_f64..4.0,
    ) {
        let velocity = DVec3::new(climb.sin(), 0.6 * climb.cos(), 0.8 * climb.cos()) * share_of_escape * 2.0_f64.sqrt();
        let start = Orbit { gm: 1.0, position: DVec3::X, velocity };
        let (end, [position, velocity]) = (start.after(seconds), stepped([start.position, velocity], seconds));
        prop_assert!(end.position.distance(position) < 1e-7 && end.velocity.distance(velocity) < 1e-7, "{end:?}");

        let radius = start.after(seconds.abs()).position.length();
        let first = start.seconds_until(radius).unwrap();
        prop_assert!(first <= seconds.abs() + 1e-6 && (start.after(first).position.length() - radius).abs() < 1e-9);
        prop_assert_eq!(start.seconds_until(0.99 * start.periapsis()), None);
    }
}

#[test]
fn a_straight_fall_takes_the_time_that_keplers_third_law_gives_it() {
    let fall = Orbit { gm: 1.0, position: DVec3::Y * 2.0, velocity: DVec3::ZERO };
    let halfway = fall.seconds_until(1.0).unwrap();
    assert!((halfway - (std::f64::consts::FRAC_PI_2 + 1.0)).abs() < 1e-7, "{halfway}");
    assert!(fall.after(halfway).velocity.distance(DVec3::NEG_Y) < 1e-7);
}
