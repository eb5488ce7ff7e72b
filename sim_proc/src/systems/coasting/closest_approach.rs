//! Finds where two predicted paths come nearest to each other.

use farfield_shm::coords::Orbit;
use glam::DVec3;
use serde::Serialize;

use super::approach::relative_orbit;
use super::prediction::{Future, Leg};
use crate::state::{KeplerTrajectory, Spaces, Trajectory};

/// The radians that anything turns through between two samples. A cubic through them is right to about 1e-9 of the
/// orbit's size.
const STEP_ANGLE: f64 = 0.025;

/// The moment at which a body is nearest to its target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClosestApproach {
    /// The time on the spaces' clock.
    pub at: f64,
    /// In metres.
    pub distance: f64,
    /// Their relative speed, in metres a second.
    pub speed: f64,
}

/// The body against its target, along the root's axes.
#[derive(Clone, Copy)]
struct Sample {
    at: f64,
    position: DVec3,
    velocity: DVec3,
}

pub(super) fn closest_approach(spaces: &Spaces, own: &[Leg], target: &[Leg]) -> Option<ClosestApproach> {
    let (mut future, end) = (Future::of(spaces), own.last()?.end.min(target.last()?.end));
    let (mut own, mut target) = (own.to_vec(), target.to_vec());
    let (mut best, allowed) = (sample(&future, &mut [&mut own[0], &mut target[0]])?.0, future.steps);
    let count = own.len() + target.len();
    while future.now() < end {
        // A step stays within one leg of each, since a burn breaks the velocity.
        let mut legs = [&mut own, &mut target]
            .map(|legs| legs.iter_mut().find(|leg| leg.end > future.now()).expect("one ends last"));
        let (before, rate) = sample(&future, &mut legs)?;
        // Once half of its steps are gone, it spreads the rest evenly.
        let spare = if 2 * future.steps < allowed { future.steps.saturating_sub(count) as f64 } else { f64::INFINITY };
        let step = (STEP_ANGLE / rate).max((end - before.at) / spare);
        if !future.advance((before.at + step).max(before.at.next_up()).min(legs[0].end).min(legs[1].end)) {
            break;
        }
        let nearest = nearest_between(before, sample(&future, &mut legs)?.0);
        best = if nearest.position.length() < best.position.length() { nearest } else { best };
    }
    Some(ClosestApproach { at: best.at, distance: best.position.length(), speed: best.velocity.length() })
}

/// The present sample, and the radians a second at which what it depends on turns.
fn sample(future: &Future, legs: &mut [&mut Leg; 2]) -> Option<(Sample, f64)> {
    let (spaces, at, size) = (&future.spaces, future.now(), future.spaces.cell_size());
    let [own, other] = [legs[0].trajectory.advance(at, size)?, legs[1].trajectory.advance(at, size)?];
    let relation = spaces.tree().relate_cells((legs[0].space, own.origin.cell), (legs[1].space, other.origin.cell))?;
    let position = relation.position(own.origin.offset) - other.origin.offset;
    let turning = spaces.tree().absolute_spin(legs[1].space).cross(position);
    let (axes, velocity) = (
        future.axes_of(legs[1].space),
        relation.velocity_at(own.origin.offset, own.velocity) - other.velocity + turning,
    );

    let rate_of = |orbit: Orbit| {
        let distance = orbit.position.length().max(1.0);
        if orbit.gm > 0.0 { (orbit.velocity.length() + (orbit.gm / distance).sqrt()) / distance } else { 0.0 }
    };
    let bodies = legs.iter().zip([own, other]).map(|(leg, start)| {
        let spin = spaces.tree().absolute_spin(leg.space) - leg.trajectory.parent_spin;
        rate_of(KeplerTrajectory { start, ..leg.trajectory }.orbit(size)).max(spin.length())
    });
    let hosts = spaces.between(legs[0].space, legs[1].space).map(|space| match spaces[space].trajectory {
        Trajectory::Kepler(_) | Trajectory::NBody(_) | Trajectory::Tle(_) => {
            rate_of(relative_orbit(spaces, space, spaces[space].primary.0, spaces[space].primary.1))
        }
        _ => spaces.tree().absolute_spin(spaces[space].parent).length(),
    });
    Some((Sample { at, position: axes * position, velocity: axes * velocity }, bodies.chain(hosts).fold(0.0, f64::max)))
}

/// The nearest point of the cubic from one sample to the next, apart from its start.
fn nearest_between(from: Sample, to: Sample) -> Sample {
    let seconds = to.at - from.at;
    let mean = (to.position - from.position) / seconds;
    let (second, third) = (3.0 * mean - 2.0 * from.velocity - to.velocity, from.velocity + to.velocity - 2.0 * mean);
    let at = |share: f64| Sample {
        at: from.at + share * seconds,
        position: from.position + (from.velocity + (second + third * share) * share) * (share * seconds),
        velocity: from.velocity + (2.0 * second + 3.0 * third * share) * share,
    };
    let is_closing = |sample: Sample| sample.position.dot(sample.velocity) < 0.0;
    if !is_closing(from) || is_closing(to) {
        return to;
    }
    let halve = |[low, high]: [f64; 2], _| {
        if is_closing(at(low.midpoint(high))) { [low.midpoint(high), high] } else { [low, low.midpoint(high)] }
    };
    at((0..f64::MANTISSA_DIGITS).fold([0.0, 1.0], halve)[1])
}
