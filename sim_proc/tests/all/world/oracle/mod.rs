//! Random scenes come out the same with the engine's spaces, freezing, a tiny memory budget and warp as without them.
//!
//! `FARFIELD_ORACLE_SEEDS=0..5000` sets the seeds that are tried. A single seed prints its scenes.

mod comparison;
mod runs;
mod scenes;

use std::ops::Range;

use scenes::{Setting, Trial};

fn seeds() -> Range<u64> {
    let given = std::env::var("FARFIELD_ORACLE_SEEDS").unwrap_or_else(|_| "0..8".into());
    let (first, end) = given.split_once("..").expect("seeds are given as FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn check(setting: Setting) {
    let (mut compared, mut faults) = (0, Vec::new());
    for seed in seeds() {
        let trial = Trial::new(setting, seed);
        if seeds().count() == 1 {
            println!("[world]\n{}\n{}", trial.world, trial.tables);
        }
        match comparison::compare(&trial, &runs::oracle(&trial), &runs::optimised(&trial)) {
            Ok(hits) => compared += hits,
            Err(fault) => faults.push(format!("seed {seed}, warp {}: {fault}", trial.warp)),
        }
    }
    assert!(faults.is_empty(), "{} scenes differ:\n{}", faults.len(), faults.join("\n"));
    assert!(compared >= 2 * seeds().count(), "only {compared} first hits were compared");
    println!("{compared} first hits agree");
}

#[test]
fn scenes_in_deep_space_agree_with_the_oracle() {
    check(Setting::DeepSpace);
}

#[test]
fn scenes_in_orbit_agree_with_the_oracle() {
    check(Setting::Orbit);
}

#[test]
fn scenes_on_the_ground_agree_with_the_oracle() {
    check(Setting::Ground);
}

#[test]
fn the_comparison_notices_a_target_that_is_not_there() {
    let mut trial = Trial::new(Setting::DeepSpace, 0);
    let expected = runs::oracle(&trial);
    trial.rays.clear();
    trial.tables = trial.tables.replace("name = 'target", "collides_with = []\nname = 'target");
    assert!(comparison::compare(&trial, &expected, &runs::optimised(&trial)).unwrap_err().contains("missed"));
}
