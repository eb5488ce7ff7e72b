//! Holds a run against the oracle's.
//!
//! What a body does after a hit depends on the last digits of that hit, so only first hits are compared one by one. All
//! later ones count toward the momentum.

use std::collections::BTreeSet;

use farfield_sim::glam::DVec3;
use farfield_sim::world::Hit;

use super::runs::{Contact, Outcome};
use super::scenes::{Setting, Trial};

/// Seconds between two reports of one hit. Each is made at the end of a tick, and the solver may take one more.
const HIT_SECONDS: f64 = 2.5 / 60.0;
/// The difference in its closing speed: a share of that, and metres a second.
const HIT_SPEED: [f64; 2] = [0.02, 0.5];
/// The difference in the momentum of bodies that have hit only each other, as a share of the largest of theirs.
const MOMENTUM: f64 = 1e-4;
/// Metres between the ends of two rays, and between the final places of a group that has hit nothing.
const METRES: f64 = 0.01;

/// Returns how many first hits agree, or else what differs.
pub fn compare(trial: &Trial, expected: &Outcome, actual: &Outcome) -> Result<usize, String> {
    let name = |group: usize| &trial.groups[group][0];
    let outcomes = [expected, actual];
    let (firsts, mut compared) = (outcomes.map(|outcome| first_hits(trial, outcome)), 0);
    // A group whose first hit is on one that has been hit before is anywhere after that.
    let is_unsure =
        |hit: &Contact| firsts.iter().any(|(_, strayed)| hit.groups.iter().any(|group| strayed.contains(group)));
    for (own, fault) in [(0, "missed"), (1, "wrongly hit")] {
        for hit in firsts[own].0.iter().filter(|hit| !is_unsure(hit)) {
            let [a, b] = hit.groups.map(name);
            let other = firsts[1 - own]
                .0
                .iter()
                .find(|other| other.groups == hit.groups)
                .ok_or_else(|| format!("{a} {fault} {b}: {hit:?}"))?;
            let has_speed = |speed: f64| {
                speeds(outcomes[1 - own], other).any(|it| (it - speed).abs() <= HIT_SPEED[0] * speed + HIT_SPEED[1])
            };
            if (hit.clock - other.clock).abs() > HIT_SECONDS || !speeds(outcomes[own], hit).any(has_speed) {
                return Err(format!("{a} hit {b} as {other:?}, and not as {hit:?}"));
            }
            compared += 1;
        }
    }

    let is_hit =
        |group: &usize| [expected, actual].iter().any(|it| it.contacts.iter().any(|hit| hit.groups.contains(group)));
    for group in (0..trial.groups.len()).filter(|group| !is_hit(group)) {
        let error = expected.centres[group].distance(actual.centres[group]);
        if error > METRES {
            return Err(format!("{} hit nothing, and ends {error} m from its place", name(group)));
        }
    }
    for (index, (expected, actual)) in expected.rays.iter().zip(&actual.rays).enumerate() {
        let agree = |(a, b): (Hit, Hit)| a.entity == b.entity && (a.distance - b.distance).abs() < METRES;
        if !expected.zip(*actual).map_or(expected == actual, agree) {
            return Err(format!("ray {index} hit {actual:?}, and not {expected:?}"));
        }
    }
    compare_momenta(trial, expected, actual)?;
    Ok(compared / 2)
}

/// The closing speeds of two groups in the tick of a `hit`. Several parts may hit in it, and its events are in no order
/// of time.
fn speeds<'a>(outcome: &'a Outcome, hit: &'a Contact) -> impl Iterator<Item = f64> + 'a {
    outcome.contacts.iter().filter(|it| it.groups == hit.groups && it.clock == hit.clock).map(|it| it.speed)
}

/// The hits between groups that nothing has hit before, and the groups that were first hit by one that had been.
fn first_hits(trial: &Trial, outcome: &Outcome) -> (Vec<Contact>, BTreeSet<usize>) {
    let (mut hits, mut disturbed, mut strayed) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    // A target begins by lying on the floor.
    let is_resting = |hit: &&Contact| {
        trial.setting == Setting::Ground && hit.groups[0] == 0 && trial.groups[hit.groups[1]][0].starts_with("target")
    };
    for hit in outcome.contacts.iter().filter(|hit| !is_resting(hit)) {
        let moved = Vec::from_iter(hit.groups.into_iter().filter(|&group| outcome.momenta[group].is_some()));
        if moved.iter().any(|group| disturbed.contains(group)) {
            strayed.extend(moved.iter().filter(|group| !disturbed.contains(*group)));
        } else {
            hits.push(*hit);
        }
        disturbed.extend(moved);
    }
    (hits, strayed)
}

/// Each set of groups that have hit only each other ends with the momentum that it has in the oracle.
fn compare_momenta(trial: &Trial, expected: &Outcome, actual: &Outcome) -> Result<(), String> {
    let mut sets = Vec::from_iter(0..trial.groups.len());
    for hit in expected.contacts.iter().chain(&actual.contacts) {
        let [a, b] = hit.groups.map(|group| sets[group]);
        sets.iter_mut().filter(|set| **set == b).for_each(|set| *set = a);
    }
    for set in BTreeSet::from_iter(&sets) {
        let of = |outcome: &Outcome| {
            (0..sets.len())
                .filter(|&group| sets[group] == *set)
                .map(|group| outcome.momenta[group])
                .collect::<Option<Vec<_>>>()
        };
        let Some((expected, actual)) = of(expected).zip(of(actual)) else { continue };
        let [wanted, found] = [&expected, &actual].map(|all| all.iter().map(|[_, last]| last).sum::<DVec3>());
        let largest = expected.iter().map(|[first, _]| first.length()).fold(1.0, f64::max);
        if wanted.distance(found) > MOMENTUM * largest {
            return Err(format!(
                "the bodies around {} end with a momentum of {found}, and not {wanted}",
                trial.groups[*set][0]
            ));
        }
    }
    Ok(())
}
