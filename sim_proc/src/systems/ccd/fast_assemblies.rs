//! Sweeps a welded assembly as one box first, so that its parts need paths only when something may hit it.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::Ccd;
use super::neighbours::Relevance;
use super::path::{FAST_SPEED, SOLVER_SPEED, SweptPath};
use super::paths::{Paths, Solid};
use crate::content::Extent;
use crate::state::{Entity, Halt, VehicleLayout};
use crate::systems::vehicles;

/// The most neighbours that each part is tested against without a search of its own.
const FEW: usize = 16;

/// The welded assemblies that have a fast part.
#[derive(Default)]
pub(super) struct FastAssemblies {
    all: Vec<FastAssembly>,
    index_of: FxHashMap<EntityId, usize>,
}

struct FastAssembly {
    layout: Arc<VehicleLayout>,
    /// Absent once its parts have paths of their own.
    envelope: Option<Envelope>,
    /// The live solids that may hit it when the tick begins, if they are few.
    threats: Option<BTreeSet<EntityId>>,
}

/// A box that holds every part's path.
struct Envelope {
    path: SweptPath,
    /// The most by which a part's velocity differs from the box's.
    spread: f64,
    has_sensor: bool,
}

impl Envelope {
    /// There is none for an assembly that is aboard a ship.
    fn of(ccd: &Ccd<'_>, layout: &VehicleLayout) -> Option<Self> {
        let (spaces, first) = (&ccd.globals.spaces, ccd.entities.get(layout.members[0].0)?);
        let mut path = SweptPath::of(ccd, first.id).filter(|path| path.frame == first.space)?;
        let (mut bounds, mut squared, mut has_sensor) = (Extent::EMPTY, 0.0_f64, false);
        for &(id, _) in &layout.members {
            let live = ccd.entities.live_entity(id)?;
            let interior = spaces.attached_to(id).and_then(|space| spaces[space].contents);
            let extents = live.solid.iter().map(|solid| solid.bounds).chain(interior.map(|it| it.extent));
            let reach = extents.fold(DVec3::ZERO, |reach, it| reach.max(it.max).max(-it.min)).length();
            let offset = live.entity.position() - first.position();
            bounds = bounds.union(Extent { min: offset - reach, max: offset + reach });
            squared = squared.max(live.entity.motion.velocity.distance_squared(first.motion.velocity));
            has_sensor |= live.entity.kind.blueprint.sensor;
        }
        // The parts gain different speeds in the tick.
        let spread = squared.sqrt() + FAST_SPEED;
        (path.bounds, path.owner) = (bounds.grown(spread * ccd.seconds()), EntityId::NONE);
        path.body.motion.pose.rotation = DQuat::IDENTITY;
        Some(Self { path, spread, has_sensor })
    }

    /// Whether a part may outrun the solver as it meets something of `space`, which passes the box at `speed`.
    fn is_fast_against(&self, ccd: &Ccd<'_>, space: SpaceId, speed: f64) -> bool {
        let spin = ccd.globals.spaces.relate(space, self.path.frame).spin.length();
        speed + self.spread + spin * self.path.bounds.size().length() > SOLVER_SPEED
    }
}

impl FastAssemblies {
    pub fn has(&self, part: EntityId) -> bool {
        self.index_of.contains_key(&part)
    }

    /// Adds the assembly of a dynamic part, and returns its members if it has no envelope to stand for them.
    pub fn add(&mut self, ccd: &Ccd<'_>, part: EntityId, passed: &BTreeSet<EntityId>) -> Vec<EntityId> {
        let layout = vehicles::layout_of(ccd.entities, &ccd.globals.joints, part);
        let members = layout.members.iter().map(|&(id, _)| id);
        self.index_of.extend(members.clone().map(|id| (id, self.all.len())));
        let envelope = members.clone().all(|id| !passed.contains(&id)).then(|| Envelope::of(ccd, &layout)).flatten();
        let members = members.filter(|_| envelope.is_none()).collect();
        self.all.push(FastAssembly { layout, envelope, threats: None });
        members
    }

    /// The path of each envelope, under the id of its first part.
    pub fn envelopes(&self) -> impl Iterator<Item = (EntityId, &SweptPath)> {
        self.all.iter().filter_map(|it| Some((it.layout.members[0].0, &it.envelope.as_ref()?.path)))
    }

    /// The assembly that a part is in.
    fn of(&self, part: EntityId) -> Option<&FastAssembly> {
        self.index_of.get(&part).map(|&index| &self.all[index])
    }

    pub fn are_one(&self, [a, b]: [EntityId; 2]) -> bool {
        self.index_of.get(&a).is_some_and(|index| self.index_of.get(&b) == Some(index))
    }

    /// The parts that an entry of the index of paths stands for, if it is an envelope's.
    pub fn enveloped(&self, id: EntityId) -> Option<impl Iterator<Item = EntityId>> {
        self.of(id).filter(|it| it.envelope.is_some()).map(|it| it.layout.members.iter().map(|&(part, _)| part))
    }

    /// The live solids that may hit a part when the tick begins, if they are known.
    pub fn threats_to(&self, part: EntityId) -> Option<&BTreeSet<EntityId>> {
        self.of(part)?.threats.as_ref()
    }
}

impl Paths {
    /// Drops the envelope of each assembly that something may hit, and returns their parts.
    pub fn open_threatened_assemblies(&mut self, ccd: &mut Ccd<'_>) -> Result<Vec<EntityId>, Halt> {
        let mut threatened = Vec::new();
        for (index, assembly) in self.assemblies.all.iter().enumerate() {
            let Some(envelope) = &assembly.envelope else { continue };
            let threatens =
                |ccd: &Ccd<'_>, it: &Entity| self.threatens(ccd, it, envelope, assembly.layout.members[0].0);
            // One is enough to know of.
            let relevance = |ccd: &Ccd<'_>, it: &Entity| {
                if threatens(ccd, it) { Relevance::HitAfter(0.0) } else { Relevance::None }
            };
            let mut found = self.neighbours(ccd, &envelope.path, 0.0, relevance)?;
            found.retain(|solid| match solid {
                Solid::Live(id) if self.assemblies.index_of.get(id) == Some(&index) => false,
                Solid::Land(space) => {
                    let velocity = self.body_in(ccd, &envelope.path, *space, 0.0).motion.velocity;
                    envelope.is_fast_against(ccd, *space, velocity.length())
                }
                _ => solid.entity(ccd).is_some_and(|entity| threatens(ccd, entity)),
            });
            if !found.is_empty() {
                let live = found.iter().filter(|solid| matches!(solid, Solid::Live(_))).map(Solid::id);
                let threats = BTreeSet::from_iter(live.take(FEW + 1));
                let are_known = threats.len() <= FEW && !threats.iter().any(|&id| self.assemblies.has(id));
                threatened.push((index, are_known.then_some(threats)));
            }
        }
        let mut parts = Vec::new();
        for (index, threats) in threatened {
            let assembly = &mut self.assemblies.all[index];
            (assembly.envelope, assembly.threats) = (None, threats);
            parts.extend(assembly.layout.members.iter().map(|&(id, _)| id));
        }
        Ok(parts)
    }

    /// Whether the solver might miss an entity's meeting with the assembly of `part`.
    fn threatens(&self, ccd: &Ccd<'_>, entity: &Entity, own: &Envelope, part: EntityId) -> bool {
        let Some(side) = self.side(ccd, entity, own.path.frame, 0.0, Some(own.path.body.centre())) else {
            return false;
        };
        let other = self.assemblies.of(entity.id).and_then(|it| it.envelope.as_ref());
        let speed =
            side.body.motion.velocity.distance(own.path.body.motion.velocity) + other.map_or(0.0, |it| it.spread);
        let has_sensor = own.has_sensor || side.path.is_sensor || other.is_some_and(|it| it.has_sensor);
        !self.assemblies.are_one([part, side.path.owner])
            && (has_sensor || own.is_fast_against(ccd, entity.space, speed))
    }
}
