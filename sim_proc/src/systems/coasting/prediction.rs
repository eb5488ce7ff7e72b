//! Predicts a body's path as patched conics. It passes between spaces by the rules that coasting does, in a copy of
//! the spaces that is run ahead. Thrust, drag and other bodies are left out.

use farfield_shm::coords::{Orbit, Placement, SpaceId, turn};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::approach::{PullBound, relative_orbit, shell_of};
use super::closest_approach::{ClosestApproach, closest_approach};
use super::group::CoastingGroup;
use super::landing::landing;
use crate::limits::{
    MAX_GRAVITY_PAIRS_PER_TICK, MAX_LEGS, MAX_PREDICTED_REVOLUTIONS, MAX_PREDICTED_SECONDS, MAX_PREDICTION_WORK,
};
use crate::state::{Burn, Entity, FlightPlan, KeplerTrajectory, Spaces, Target, WorldError};
use crate::systems::spaces::SpaceUpdate;
use crate::systems::{entity_lookup, vehicles};

/// The seconds within which the moment of a crossing is found.
const PRECISION: f64 = 1e-4;
/// How far a path that never ends is followed, as a multiple of the time in which it goes its distance from the origin.
const OPEN_EXTENT: f64 = 20.0;
/// The fraction of a circular orbit's speed from which a pilot is shown their orbit.
const NOTABLE_SPEED: f64 = 0.2;

/// Where a body will go if nothing but gravity and its planned burns act on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// In order. There is at least one.
    pub legs: Vec<Leg>,
    /// To the plan's target.
    pub closest_approach: Option<ClosestApproach>,
}

/// A part of a path that lies on one Kepler orbit. Times are on the spaces' clock.
#[doc(alias("Patch", "Conic"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// The named space that it lies in.
    pub space: SpaceId,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// The orbit at its start, about that space's origin. It is along the root's axes as they are now, and doesn't turn.
    pub orbit: Orbit,
    /// Whether a planned burn comes before it.
    pub is_planned: bool,
    /// Why it ends.
    pub ends_with: LegEnd,
    pub(super) trajectory: KeplerTrajectory,
}

/// Why a leg ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LegEnd {
    /// A planned burn is made.
    Burn,
    /// The body enters another space, such as a moon's sphere of influence.
    Encounter,
    /// It leaves its space.
    Escape,
    /// It comes down to the air that is thick enough to fly in, or to the highest ground.
    Surface,
    /// The time that was asked for is over.
    Horizon,
    /// The prediction has reached its limit of work or of legs.
    Limit,
}

/// The nearest or the farthest point of an orbit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Apsis {
    /// Metres from the space's origin.
    pub distance: f64,
    /// When the body passes it, unless the leg ends first.
    pub at: Option<f64>,
}

impl Leg {
    /// The nearest point of its orbit to the mass, if there is a mass.
    pub fn periapsis(&self) -> Option<Apsis> {
        (self.orbit.gm > 0.0).then(|| self.apsis(self.orbit.periapsis(), 0.0))
    }

    /// The farthest point, if its orbit is closed.
    pub fn apoapsis(&self) -> Option<Apsis> {
        Some(self.apsis(self.orbit.apoapsis()?, self.orbit.period()? / 2.0))
    }

    /// Its orbit along its space's own axes.
    pub(crate) fn orbit_in_space(&self, cell_size: farfield_shm::coords::CellSize) -> Orbit {
        self.trajectory.orbit(cell_size)
    }

    fn apsis(&self, distance: f64, after_periapsis: f64) -> Apsis {
        let ahead = self.orbit.seconds_from_periapsis().map(|since| after_periapsis - since);
        let ahead = ahead.map(|ahead| self.orbit.period().map_or(ahead, |period| ahead.rem_euclid(period)));
        Apsis { distance, at: ahead.map(|ahead| self.start + ahead).filter(|at| (self.start..=self.end).contains(at)) }
    }
}

/// A copy of the spaces that runs ahead of the world's, within a limit on the work.
pub(super) struct Future {
    pub spaces: Spaces,
    /// The steps that are left.
    pub steps: usize,
    gravity_pairs: u64,
    /// The clock that it began at.
    since: f64,
}

impl Future {
    pub fn of(spaces: &Spaces) -> Self {
        let steps = (MAX_PREDICTION_WORK / spaces.records().len()).max(MAX_LEGS);
        Self { spaces: spaces.clone(), steps, gravity_pairs: MAX_GRAVITY_PAIRS_PER_TICK, since: spaces.clock().now }
    }

    pub fn now(&self) -> f64 {
        self.spaces.clock().now
    }

    /// Returns whether it got there.
    pub fn advance(&mut self, clock: f64) -> bool {
        let Some(left) = self.steps.checked_sub(1) else { return false };
        self.steps = left;
        self.spaces.advance(clock, &mut self.gravity_pairs);
        self.now() == clock
    }

    /// The rotation from a space's axes to the root's, as those were when it began.
    pub fn axes_of(&self, space: SpaceId) -> DQuat {
        let root_spin = self.spaces.tree().absolute_spin(SpaceId::ROOT);
        turn(root_spin * (self.now() - self.since)) * self.spaces.relate(space, SpaceId::ROOT).rotation
    }
}

/// An entity's orbit in its named space, if it is fast enough for a pilot to care.
pub(crate) fn notable_orbit(spaces: &Spaces, entity: &Entity) -> Option<Orbit> {
    let host = spaces.declared(entity.space);
    let there = spaces.relate(entity.space, host);
    let (position, velocity) =
        (there.position(entity.position()), there.velocity_at(entity.position(), entity.motion.velocity));
    let (gm, spin) = (spaces[host].config.gm, spaces.field(host).spin);
    let orbit = Orbit { gm, position, velocity: velocity + spin.cross(position) };
    let least = NOTABLE_SPEED * (gm / position.length()).sqrt();
    (gm > 0.0 && velocity.length().max(orbit.velocity.length()) >= least).then_some(orbit)
}

/// The path of a live entity's vehicle, or of the ship that it is aboard.
pub(crate) fn predict(update: &SpaceUpdate<'_>, id: EntityId, plan: &FlightPlan) -> Result<Prediction, WorldError> {
    let spaces = &*update.globals.spaces;
    let id = spaces.hulls_around(update.entities.require(id)?.space).last().unwrap_or(id);
    let help = "only what falls freely in a space with no uniform `gravity` has one";
    let start =
        Start::of(update, id).ok_or_else(|| WorldError::Invalid(format!("entity {id} has no orbit; {help}")))?;
    let legs = start.legs(update, &plan.burns, plan.seconds);
    let (now, end) = (update.now(), legs[legs.len() - 1].end);
    let at_rest = |space, position| {
        let origin = Placement::default().origin.moved(position, spaces.cell_size()).unwrap_or_default();
        let trajectory = KeplerTrajectory {
            start: Placement { origin, ..Placement::default() },
            since: now,
            ..KeplerTrajectory::default()
        };
        vec![Leg { space, end, trajectory, ..legs[0] }]
    };
    let target = plan.target.and_then(|target| match target {
        Target::Space(space) => spaces.get(space).map(|_| at_rest(space, DVec3::ZERO)),
        Target::Entity(other) => {
            let entity = entity_lookup::by_id(update.entities, update.frozen, other)?;
            let falling = Start::of(update, spaces.hulls_around(entity.space).last().unwrap_or(other));
            let falling = falling
                .filter(|it| it.state.origin.metres(spaces.cell_size()).length() > update.surface_radius(it.host));
            Some(
                falling
                    .map_or_else(|| at_rest(entity.space, entity.centre()), |it| it.legs(update, &[], Some(end - now))),
            )
        }
    });
    Ok(Prediction { closest_approach: target.and_then(|target| closest_approach(spaces, &legs, &target)), legs })
}

/// A body at the start of a leg.
#[derive(Clone, Copy)]
struct Start {
    host: SpaceId,
    state: Placement,
    radius: f64,
}

impl Start {
    fn of(update: &SpaceUpdate<'_>, id: EntityId) -> Option<Self> {
        update.entities.get(id).filter(|entity| entity.falls())?;
        let layout = vehicles::layout_of(update.entities, &update.globals.joints, id);
        let group = CoastingGroup::of(update, &Vec::from_iter(layout.members.iter().map(|&(id, _)| id)))?;
        let CoastingGroup { host, state, radius, .. } = group;
        (update.globals.spaces[host].config.gravity == DVec3::ZERO).then_some(Self { host, state, radius })
    }

    fn legs(mut self, update: &SpaceUpdate<'_>, burns: &[Burn], seconds: Option<f64>) -> Vec<Leg> {
        let (mut future, mut legs) = (Future::of(&update.globals.spaces), Vec::<Leg>::new());
        let (size, horizon) = (future.spaces.cell_size(), update.now() + seconds.unwrap_or(MAX_PREDICTED_SECONDS));
        let mut burns = burns.iter().filter(|burn| burn.at >= update.now()).peekable();
        loop {
            let (start, trajectory) = (future.now(), future.spaces.fall_of_body(self.host, self.state));
            let (orbit, axes) = (trajectory.orbit(size), future.axes_of(self.host));
            let ends = [
                (landing(update, self.host, &trajectory), LegEnd::Surface),
                (self.exit(&future.spaces, &trajectory), LegEnd::Escape),
                (burns.peek().map(|burn| burn.at), LegEnd::Burn),
            ];
            let first = ends.into_iter().filter_map(|(at, why)| Some((at?, why))).min_by(|a, b| a.0.total_cmp(&b.0));
            let lap =
                orbit.period().unwrap_or(OPEN_EXTENT * orbit.position.length().max(1e3) / orbit.velocity.length());
            let unbounded = if seconds.is_some() { horizon } else { horizon.min(start + lap) };
            let (end, mut ends_with) = first.filter(|&(at, _)| at <= horizon).unwrap_or((unbounded, LegEnd::Horizon));
            let farthest = trajectory.oblateness.map_or(end, |_| start + MAX_PREDICTED_REVOLUTIONS * lap);
            let entered = self.run(&mut future, trajectory, end.min(farthest));
            if entered.is_some() {
                ends_with = LegEnd::Encounter;
            } else if future.now() < end {
                ends_with = LegEnd::Limit;
            }
            let next = trajectory.at(future.now(), size).and_then(|state| match ends_with {
                LegEnd::Burn => Some(Self {
                    state: burnt(state, &KeplerTrajectory { start: state, ..trajectory }.orbit(size), burns.next()?),
                    ..self
                }),
                LegEnd::Escape | LegEnd::Encounter => {
                    self.moved(&future.spaces, state, entered.unwrap_or(future.spaces[self.host].parent))
                }
                _ => None,
            });
            let is_cut = next.is_some() && legs.len() + 1 == MAX_LEGS;
            legs.push(Leg {
                space: self.host,
                start,
                end: future.now(),
                orbit: Orbit { gm: orbit.gm, position: axes * orbit.position, velocity: axes * orbit.velocity },
                is_planned: legs.last().is_some_and(|last| last.is_planned || last.ends_with == LegEnd::Burn),
                ends_with: if is_cut { LegEnd::Limit } else { ends_with },
                trajectory,
            });
            let Some(next) = next.filter(|_| !is_cut) else { return legs };
            self = next;
        }
    }

    /// When it leaves its host.
    fn exit(&self, spaces: &Spaces, trajectory: &KeplerTrajectory) -> Option<f64> {
        let (orbit, edge) = (trajectory.orbit(spaces.cell_size()), spaces[self.host].config.radius + self.radius);
        // A body that has just come in is on the edge, to within rounding.
        let inward = orbit.seconds_from_periapsis().map_or(0.0, |since| (-since).max(0.0));
        let outward = Some(orbit.after(inward)).filter(|_| edge.is_finite())?;
        Some(
            trajectory.since
                + inward
                + if outward.position.length() < edge { outward.seconds_until(edge)? } else { 0.0 },
        )
    }

    /// Runs the spaces on to `end`, or until the body enters one, which it then returns.
    fn run(&self, future: &mut Future, mut trajectory: KeplerTrajectory, end: f64) -> Option<SpaceId> {
        let size = future.spaces.cell_size();
        let near = Vec::from_iter(
            future.spaces.iter().map(|(id, _)| id).filter(|&it| self.may_enter(&future.spaces, &trajectory, it)),
        );
        let start = future.now();
        while future.now() < end {
            let (spaces, now) = (&future.spaces, future.now());
            let orbit = KeplerTrajectory { start: trajectory.advance(now, size)?, ..trajectory }.orbit(size);
            let mut clear = f64::INFINITY;
            for &space in &near {
                let other = relative_orbit(spaces, space, self.host, 0.0);
                let (outward, distance) = (orbit.position - other.position).normalize_and_length();
                let (gap, closing) =
                    (distance - spaces[space].config.radius, (other.velocity - orbit.velocity).dot(outward));
                let pulls = spaces.between(self.host, space).map(|it| PullBound::of_space(spaces, it));
                let seconds = pulls.fold(PullBound::of_orbit(&orbit, 0.0), |a, b| a + b).seconds_to_close(gap, closing);
                let precision = PRECISION.max(8.0 * f64::EPSILON * now.abs());
                if closing > 0.0 && gap <= closing * precision && now > start {
                    return Some(space);
                }
                clear = clear.min(seconds.max(precision));
            }
            if !future.advance(end.min(now + clear)) {
                break;
            }
        }
        None
    }

    fn may_enter(&self, spaces: &Spaces, trajectory: &KeplerTrajectory, space: SpaceId) -> bool {
        let (node, [nearest, farthest]) = (&spaces[space], shell_of(&trajectory.orbit(spaces.cell_size())));
        let is_clear = || {
            let shell = shell_of(&relative_orbit(spaces, space, self.host, trajectory.gm));
            nearest > shell[1] + node.config.radius || farthest < shell[0] - node.config.radius
        };
        spaces.is_neighbour(self.host, space)
            && (!node.is_automatic() && node.attachment().is_none() && self.radius < node.config.radius)
            && !(node.parent == self.host
                && node.trajectory.is_conic()
                && trajectory.oblateness.is_none()
                && is_clear())
    }

    /// The body with a `state` in its host, as it starts in another space. It has no orbit under uniform gravity.
    fn moved(self, spaces: &Spaces, state: Placement, to: SpaceId) -> Option<Self> {
        let relation = spaces.tree().relate_cells((self.host, state.origin.cell), (to, Default::default()))?;
        let origin = spaces.tree().locate(state.origin, self.host, to)?;
        let state = Placement {
            origin,
            velocity: relation.velocity_at(state.origin.offset, state.velocity),
            ..Placement::default()
        };
        (spaces[to].config.gravity == DVec3::ZERO).then_some(Self { host: to, state, ..self })
    }
}

/// A body's state after a burn on an orbit.
fn burnt(state: Placement, orbit: &Orbit, burn: &Burn) -> Placement {
    let prograde = orbit.velocity.normalize_or(DVec3::NEG_Z);
    let normal = orbit.position.cross(prograde).normalize_or(prograde.any_orthonormal_vector());
    let change = prograde * burn.prograde + normal * burn.normal + prograde.cross(normal) * burn.radial;
    Placement { velocity: state.velocity + change, ..state }
}
