//! N-body integration of sibling spaces that move under each other's gravity.
//!
//! The integrator extrapolates leapfrog steps to the tenth order. The length of a step follows from
//! the bodies alone, and a time between two steps is read off a quintic through both. So warp and
//! the tick rate decide when the path is looked at, and never what it is.

use farfield_shm::coords::{CellSize, GridPosition, Placement, SpaceId, turn};
use glam::DVec3;
use serde::Serialize;

use super::{KeplerTrajectory, SpaceNode, Trajectory};
use crate::content::{Oblateness, primary_among};

/// A step's share of the shortest time in which any pair turns a radian, or passes.
const STEP_SHARE: f64 = 0.08;
/// The shortest and the longest step, in seconds.
const STEP_RANGE: [f64; 2] = [1e-4, 1e7];
/// The most leapfrog steps that one is cut into. The order is twice this.
const STAGES: u32 = 5;
/// Metres within which a mass pulls no harder, so that a collision stays finite.
const SOFTENING: f64 = 1.0;

/// A space that pulls or is pulled.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NBodyMember {
    pub id: SpaceId,
    pub gm: f64,
    /// Its own trajectory, if it attracts others but isn't moved by them.
    pub rail: Option<Trajectory>,
    pub start: Placement,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oblateness: Option<Oblateness>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NBodySystem {
    pub parent: SpaceId,
    /// The parent's mass and spin, and the time at which its axes were those that the samples use.
    pub around: KeplerTrajectory,
    pub cell_size: CellSize,
    /// What positions are measured from.
    pub anchor: GridPosition,
    /// In order of id.
    pub masses: Vec<NBodyMember>,
    /// The start and the end of the current step.
    pub samples: [NBodySample; 2],
    /// What each mass orbits at the end of that step, and the gm of that orbit.
    pub primaries: Vec<(SpaceId, f64)>,
}

/// Every mass at one time, in axes that don't turn.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct NBodySample {
    pub clock: f64,
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub pulls: Vec<DVec3>,
}

impl NBodyMember {
    pub fn of(id: SpaceId, node: &SpaceNode) -> Option<Self> {
        let rail = Some(node.trajectory).filter(|trajectory| !matches!(trajectory, Trajectory::NBody(_)));
        (rail.is_none() || node.config.gm > 0.0).then_some(Self {
            id,
            gm: node.config.gm,
            rail,
            start: node.placement,
            oblateness: node.config.oblateness,
        })
    }
}

impl NBodySystem {
    pub fn new(parent: SpaceId, around: KeplerTrajectory, masses: Vec<NBodyMember>, cell_size: CellSize) -> Self {
        // Measuring from one of them keeps a system exact, however far out it lies.
        let is_centred = around.gm > 0.0 || around.parent_spin != DVec3::ZERO;
        let cell = masses.first().filter(|_| !is_centred).map(|mass| mass.start.origin.cell).unwrap_or_default();
        let anchor = GridPosition { cell, offset: DVec3::ZERO };
        let mut system =
            Self { parent, around, cell_size, anchor, masses, samples: Default::default(), primaries: Vec::new() };
        let (mut positions, velocities): (Vec<_>, _) =
            system.masses.iter().map(|mass| system.unturned(&mass.start, around.since)).unzip();
        let pulls = system.pulls(&mut positions, around.since);
        let first = NBodySample { clock: around.since, positions, velocities, pulls };
        system.samples = [first.clone(), first];
        system.find_primaries();
        system
    }

    /// Whether it has as many of each thing as it has masses.
    pub fn is_sound(&self) -> bool {
        let lists = self.samples.iter().flat_map(|sample| [&sample.positions, &sample.velocities, &sample.pulls]);
        !self.masses.is_empty() && lists.map(Vec::len).chain([self.primaries.len()]).all(|it| it == self.masses.len())
    }

    /// The latest time that it can place its members at.
    pub fn horizon(&self) -> f64 {
        self.samples[1].clock
    }

    /// Takes the next step, and returns how many pairs that looked at.
    pub fn step(&mut self) -> u64 {
        for mass in &mut self.masses {
            if let Some(Trajectory::Kepler(fall)) = &mut mass.rail
                && fall.oblateness.is_some()
            {
                fall.advance(self.samples[1].clock, self.cell_size);
            }
        }
        let from = &self.samples[1];
        let clock = (from.clock + self.step_length(from)).max(from.clock.next_up());
        // Neville's scheme, toward a leapfrog step of no length. Its error has only even powers.
        let mut row: Vec<Vec<[DVec3; 2]>> = Vec::new();
        for cuts in 1..=STAGES {
            let mut best = self.leapfrog(from, clock - from.clock, cuts);
            for (coarser, fewer) in row.iter_mut().zip((1..cuts).rev()) {
                let weight = f64::from(fewer * fewer) / f64::from(cuts * cuts - fewer * fewer);
                let improve = |(a, b): (&[DVec3; 2], &[DVec3; 2])| [0, 1].map(|i| a[i] + (a[i] - b[i]) * weight);
                let better = best.iter().zip(&*coarser).map(improve).collect();
                *coarser = std::mem::replace(&mut best, better);
            }
            row.push(best);
        }
        let gains = row.last().into_iter().flatten();
        let mut positions: Vec<_> = from.positions.iter().zip(gains.clone()).map(|(at, gain)| at + gain[0]).collect();
        let mut velocities: Vec<_> = from.velocities.iter().zip(gains).map(|(was, gain)| was + gain[1]).collect();
        self.on_rails(clock).for_each(|(index, (_, velocity))| velocities[index] = velocity);
        let pulls = self.pulls(&mut positions, clock);
        self.samples[0] = std::mem::replace(&mut self.samples[1], NBodySample { clock, positions, velocities, pulls });
        self.find_primaries();
        let (all, heavy) = (self.masses.len(), self.masses.iter().filter(|mass| mass.gm > 0.0).count());
        u64::from(STAGES * (STAGES + 1) / 2 + 3) * (all * (heavy + 4)) as u64
    }

    /// Moves a member that is `turned` as it should be to where it is at `clock`, if that is on the grid.
    pub fn place(&self, id: SpaceId, turned: Placement, clock: f64) -> Option<Placement> {
        let (position, velocity) = self.interpolate(self.index_of(id)?, clock);
        let KeplerTrajectory { parent_spin, since, .. } = self.around;
        let back = turn(parent_spin * (since - clock));
        let origin = self.anchor.moved(back * position, self.cell_size)?;
        Some(Placement { origin, velocity: back * (velocity - parent_spin.cross(position)), ..turned })
    }

    /// What a member orbits, and the gm of that orbit.
    pub fn primary(&self, id: SpaceId) -> Option<(SpaceId, f64)> {
        Some(self.primaries[self.index_of(id)?])
    }

    fn find_primaries(&mut self) {
        let all = self.masses.iter().zip(&self.samples[1].positions).map(|(mass, &at)| (mass.id, mass.gm, at));
        let heavy: Vec<_> =
            all.clone().chain([(self.parent, self.around.gm, DVec3::ZERO)]).filter(|it| it.1 > 0.0).collect();
        let primary = |(_, own, here): (SpaceId, f64, DVec3)| match primary_among(
            own,
            heavy.iter().map(|&(id, gm, at)| (id, gm, at.distance(here))),
        ) {
            Some((sibling, gm, _)) if sibling != self.parent => (sibling, gm + own),
            _ => (self.parent, self.around.gm),
        };
        self.primaries = all.map(primary).collect();
    }

    fn index_of(&self, id: SpaceId) -> Option<usize> {
        self.masses.binary_search_by_key(&id, |mass| mass.id).ok()
    }

    /// The position and velocity of a placement at `clock`, in the samples' axes.
    fn unturned(&self, placement: &Placement, clock: f64) -> (DVec3, DVec3) {
        let KeplerTrajectory { parent_spin, since, .. } = self.around;
        let (ahead, position) = (turn(parent_spin * (clock - since)), self.anchor.to(placement.origin, self.cell_size));
        (ahead * position, ahead * (placement.velocity + parent_spin.cross(position)))
    }

    /// Those that only pull, each with its index, position and velocity.
    fn on_rails(&self, clock: f64) -> impl Iterator<Item = (usize, (DVec3, DVec3))> {
        let placements = self.masses.iter().map(move |mass| mass.rail?.at(clock, self.cell_size));
        (0..).zip(placements).filter_map(move |(index, placement)| Some((index, self.unturned(&placement?, clock))))
    }

    /// The pull on each mass, after putting those on rails where they belong.
    fn pulls(&self, positions: &mut [DVec3], clock: f64) -> Vec<DVec3> {
        self.on_rails(clock).for_each(|(index, (position, _))| positions[index] = position);
        let KeplerTrajectory { gm, oblateness, parent_spin, since, .. } = self.around;
        let pole = oblateness.map_or(DVec3::Y, |_| turn(parent_spin * (clock - since)) * DVec3::Y);
        let mut pulls: Vec<_> = positions.iter().map(|&position| pull_of(gm, oblateness, position, pole)).collect();
        for (mass, &source) in self.masses.iter().zip(&*positions).filter(|(mass, _)| mass.gm > 0.0) {
            pulls.iter_mut().zip(&*positions).for_each(|(pull, &at)| *pull += pull_toward(source - at, mass.gm));
        }
        for (index, mass) in self.masses.iter().enumerate() {
            let Some(bulge) = mass.oblateness else { continue };
            let pole = turn((mass.start.spin + parent_spin) * (clock - since)) * mass.start.rotation * DVec3::Y;
            for (other, pulled) in self.masses.iter().enumerate() {
                let each = bulge.pull(1.0, positions[other] - positions[index], pole);
                pulls[other] += each * mass.gm;
                pulls[index] -= each * pulled.gm;
            }
        }
        pulls
    }

    /// What each mass gains in position and velocity over `seconds`, by that many leapfrog steps.
    fn leapfrog(&self, from: &NBodySample, seconds: f64, cuts: u32) -> Vec<[DVec3; 2]> {
        let step = seconds / f64::from(cuts);
        let mut gains: Vec<_> = from.pulls.iter().map(|&pull| [DVec3::ZERO, pull * (step / 2.0)]).collect();
        let mut positions = from.positions.clone();
        for cut in 1..=cuts {
            for (index, [travel, gain]) in gains.iter_mut().enumerate() {
                *travel += (from.velocities[index] + *gain) * step;
                positions[index] = from.positions[index] + *travel;
            }
            let pulls = self.pulls(&mut positions, from.clock + step * f64::from(cut));
            let kick = if cut == cuts { step / 2.0 } else { step };
            gains.iter_mut().zip(pulls).for_each(|([_, gain], pull)| *gain += pull * kick);
        }
        gains
    }

    fn step_length(&self, sample: &NBodySample) -> f64 {
        let states = || self.masses.iter().zip(sample.positions.iter().zip(&sample.velocities));
        let centre = (self.parent, self.around.gm, (&DVec3::ZERO, &DVec3::ZERO));
        let sources = states().map(|(mass, state)| (mass.id, mass.gm, state)).chain([centre]);
        let mut shortest = f64::INFINITY;
        for (source, gm, (&there, &drift)) in sources.filter(|&(_, gm, _)| gm > 0.0) {
            for (mass, (&here, &velocity)) in states().filter(|(mass, _)| mass.id != source && mass.rail.is_none()) {
                let distance = here.distance(there).max(SOFTENING);
                shortest = shortest.min(distance / ((gm + mass.gm) / distance).sqrt().max(velocity.distance(drift)));
            }
        }
        (STEP_SHARE * shortest).clamp(STEP_RANGE[0], STEP_RANGE[1])
    }

    /// A mass's position and velocity, from the quintic that has both samples' positions, velocities and pulls.
    fn interpolate(&self, index: usize, clock: f64) -> (DVec3, DVec3) {
        let [(x0, v0, a0), (x1, v1, a1)] = self
            .samples
            .each_ref()
            .map(|sample| (sample.positions[index], sample.velocities[index], sample.pulls[index]));
        let (range, t) = (self.samples[1].clock - self.samples[0].clock, clock - self.samples[0].clock);
        if t == 0.0 {
            return (x0, v0);
        }
        // By how much the parabola from the first sample misses the second, each as an acceleration.
        let position = (x1 - x0 - (v0 + a0 * (range / 2.0)) * range) / (range * range);
        let (velocity, pull, s) = ((v1 - v0) / range - a0, a1 - a0, t / range);
        let cubic = position * 10.0 - velocity * 4.0 + pull / 2.0;
        let quartic = velocity * 7.0 - position * 15.0 - pull;
        let quintic = position * 6.0 - velocity * 3.0 + pull / 2.0;
        (
            x0 + (v0 + (a0 / 2.0 + (cubic + (quartic + quintic * s) * s) * s) * t) * t,
            v0 + (a0 + (cubic * 3.0 + (quartic * 4.0 + quintic * (5.0 * s)) * s) * s) * t,
        )
    }
}

/// The pull of a mass that lies `toward` from here.
pub(super) fn pull_toward(toward: DVec3, gm: f64) -> DVec3 {
    let squared = toward.length_squared().max(SOFTENING * SOFTENING);
    toward * (gm / (squared * squared.sqrt()))
}

/// The pull at a `position` from a mass whose pole is along a unit `axis`.
pub(super) fn pull_of(gm: f64, oblateness: Option<Oblateness>, position: DVec3, axis: DVec3) -> DVec3 {
    let central = pull_toward(-position, gm);
    oblateness.map_or(central, |bulge| central + bulge.pull(gm, position, axis))
}
