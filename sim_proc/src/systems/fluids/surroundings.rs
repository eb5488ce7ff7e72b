//! Finds the air and the water around a body, as its frame sees them.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{Ellipsoid, Relation, SpaceId};
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DQuat, DVec3};

use crate::content::{AirModel, AirSample, Extent, Landscape, Levels, Shape, Water};
use crate::physics::loads::Flow;
use crate::physics::{KineticBvh, MovingBox, Pose};
use crate::state::{ComponentType, Entities, Entity, ForceField, FrozenEntities, Globals};

/// The stores that say where air and water are.
pub(crate) struct Fluids<'a> {
    pub globals: &'a Globals,
    pub entities: &'a Entities,
    frozen: &'a FrozenEntities,
    levels: &'a Levels,
    boxes: BTreeMap<SpaceId, Arc<KineticBvh<EntityId>>>,
}

/// An index of the live boxes of water, which is cheap to copy.
#[derive(Clone)]
pub(crate) struct WaterBoxes(BTreeMap<SpaceId, Arc<KineticBvh<EntityId>>>);

/// The air and the water that one body may meet in a tick.
#[derive(Default)]
pub(crate) struct Surroundings<'a> {
    air: Option<(Owner, &'a AirModel, f64)>,
    waters: Vec<(Owner, Water, WaterShape)>,
}

/// The space that a fluid belongs to.
#[derive(Clone, Copy)]
struct Owner {
    /// Convert from the body's frame to that space, and back.
    relations: Option<[Relation; 2]>,
    field: ForceField,
    planet: Option<Ellipsoid>,
}

#[derive(Clone, Copy)]
enum WaterShape {
    /// All that is below a Y, or on a planet below a height.
    Sea(f64),
    /// With its half extents, and the velocity and the spin that it moves at.
    Box(Pose, DVec3, [DVec3; 2]),
}

/// The air at a point. Vectors are along the frame's axes, as they are for water.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalAir {
    pub sample: AirSample,
    pub height: f64,
    pub up: DVec3,
    /// The pull that it is at rest under.
    pub gravity: DVec3,
    /// Whether this is above the entry height, where it only slows a body.
    pub is_thin: bool,
}

/// Some water, as seen from a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalWater {
    pub flow: Flow,
    pub up: DVec3,
    /// Metres from the point up to its surface.
    pub depth: f64,
    pub gravity: DVec3,
    /// For a box, its pose from the point and its half extents.
    pub walls: Option<(Pose, DVec3)>,
}

impl WaterBoxes {
    pub fn of(entities: &Entities) -> Self {
        let mut by_space = BTreeMap::<_, Vec<_>>::new();
        for entity in entities.with(ComponentType::Water).filter_map(|id| entities.get(id)).filter(|it| !it.set_aside) {
            by_space
                .entry(entity.space)
                .or_default()
                .push((MovingBox::new(entity.extent(), entity.motion.velocity), entity.id));
        }
        Self(by_space.into_iter().map(|(space, boxes)| (space, KineticBvh::new(boxes, 0.0).into())).collect())
    }
}

impl<'a> Fluids<'a> {
    pub fn new(globals: &'a Globals, entities: &'a Entities, frozen: &'a FrozenEntities, levels: &'a Levels) -> Self {
        Self::without_boxes(globals, entities, frozen, levels).with_boxes(WaterBoxes::of(entities))
    }

    pub fn with_boxes(self, WaterBoxes(boxes): WaterBoxes) -> Self {
        Self { boxes, ..self }
    }

    /// The same without the boxes of water, which is quicker to make.
    pub fn without_boxes(
        globals: &'a Globals,
        entities: &'a Entities,
        frozen: &'a FrozenEntities,
        levels: &'a Levels,
    ) -> Self {
        Self { globals, entities, frozen, levels, boxes: BTreeMap::new() }
    }

    /// Whether a body in `space` could be in any.
    pub fn may_reach(&self, space: SpaceId) -> bool {
        let has_any = |space| {
            self.globals.spaces[space].config.air.is_some()
                || self.boxes.contains_key(&space)
                || self.sea_of(space).is_some()
        };
        !self.levels.is_empty() || self.globals.spaces.fluid_lineage(space).any(has_any)
    }

    /// The level of a space's own sea, and what that is made of.
    fn sea_of(&self, space: SpaceId) -> Option<(f64, Water)> {
        match &self.frozen.procgen(space).land.as_ref()?.shape {
            Landscape::Flat(ground) => {
                Some((ground.terrain().position.y + ground.terrain().sea?, ground.terrain().water))
            }
            Landscape::Round(globe) => Some((globe.planet().sea_level()?, globe.planet().water)),
        }
    }

    /// What `frame` sees of the fluids that an entity, with all within `radius` of it, may meet in some `seconds`.
    pub fn around(&self, entity: &Entity, radius: f64, frame: SpaceId, seconds: f64) -> Surroundings<'a> {
        let path = MovingBox::new(Extent::around(entity.position(), radius), entity.motion.velocity);
        self.along((entity.space, entity.room()), path, frame, seconds)
    }

    /// The same for anything that moves in a space and a room.
    pub fn along(
        &self,
        (space, room): (SpaceId, RoomId),
        path: MovingBox,
        frame: SpaceId,
        seconds: f64,
    ) -> Surroundings<'a> {
        let spaces = &self.globals.spaces;
        let owner_of = |owner: SpaceId| Owner {
            relations: (owner != frame).then(|| [spaces.relate(frame, owner), spaces.relate(owner, frame)]),
            field: spaces.field(owner),
            planet: spaces[owner].config.ellipsoid(),
        };
        let air = spaces.air_around(space).map(|(owner, air)| (owner_of(owner), &**air, air.entry_height()));
        let flood = self.levels.water_level(self.globals.flips, room, path.bounds.centre());
        let flood =
            flood.map(|level| (Owner { planet: None, ..owner_of(space) }, Water::default(), WaterShape::Sea(level)));
        let mut waters = Vec::from_iter(flood);
        for owner in spaces.fluid_lineage(space) {
            let sea = self.sea_of(owner).filter(|_| room == RoomId::OUTDOORS);
            waters.extend(sea.map(|(level, water)| (owner_of(owner), water, WaterShape::Sea(level))));
            let Some(boxes) = self.boxes.get(&owner) else { continue };
            let there = if owner == space { path } else { path.converted(&spaces.relate(space, owner), seconds) };
            let (fall, mut near) = (spaces.field(owner).pull(there.bounds.centre(), DVec3::ZERO).length(), Vec::new());
            boxes.meeting(there.grown(fall * seconds * seconds), [0.0, seconds], |id| near.push(id));
            near.sort_unstable();
            for entity in near.into_iter().filter_map(|id| self.entities.get(id)) {
                if let (Some(water), Some(Shape::Box(size))) =
                    (&entity.kind.blueprint.water, &entity.kind.blueprint.shape)
                {
                    let shape =
                        WaterShape::Box(entity.pose(), size / 2.0, [entity.motion.velocity, entity.motion.spin]);
                    waters.push((owner_of(owner), **water, shape));
                }
            }
        }
        Surroundings { air, waters }
    }
}

impl Owner {
    /// Where a point of the frame is in this space, some `seconds` into the tick.
    fn locate(&self, point: DVec3, seconds: f64) -> DVec3 {
        self.relations.map_or(point, |[to, _]| to.position(point) + to.velocity_at(point, DVec3::ZERO) * seconds)
    }

    /// The rotation from this space's axes to the frame's.
    fn rotation(&self) -> DQuat {
        self.relations.map_or(DQuat::IDENTITY, |[_, back]| back.rotation)
    }

    fn velocity_in_frame(&self, position: DVec3, velocity: DVec3) -> DVec3 {
        self.relations.map_or(velocity, |[_, back]| back.velocity_at(position, velocity))
    }

    /// The height of a position, and the direction in which that rises.
    fn height_of(&self, position: DVec3) -> (f64, DVec3) {
        self.planet.map_or((position.y, DVec3::Y), |planet| planet.height_and_up(position))
    }

    /// A wind or a current in this space's axes. On a planet it is given as east, up and south.
    fn drift(&self, given: DVec3, up: DVec3) -> DVec3 {
        if self.planet.is_none() {
            return given;
        }
        let east = DVec3::Y.cross(up).normalize_or(DVec3::X);
        east * given.x + up * given.y + east.cross(up) * given.z
    }
}

impl Surroundings<'_> {
    pub fn is_empty(&self) -> bool {
        self.air.is_none() && self.waters.is_empty()
    }

    /// The air at a point of the frame, some `seconds` into the tick.
    pub fn air_at(&self, point: DVec3, seconds: f64) -> Option<LocalAir> {
        let (owner, model, entry_height) = self.air.as_ref()?;
        let position = owner.locate(point, seconds);
        let (height, up) = owner.height_of(position);
        let (mut sample, is_thin) = (model.at(height)?, height > *entry_height);
        sample.wind =
            owner.velocity_in_frame(position, if is_thin { DVec3::ZERO } else { owner.drift(sample.wind, up) });
        let [up, gravity] = [up, owner.field.pull(position, DVec3::ZERO)].map(|it| owner.rotation() * it);
        Some(LocalAir { sample, height, up, gravity, is_thin })
    }

    /// Each body of water as seen from there, whether or not the point is in it.
    pub fn waters_from(&self, point: DVec3, seconds: f64) -> impl Iterator<Item = LocalWater> {
        self.waters.iter().map(move |(owner, water, shape)| {
            let (position, rotation) = (owner.locate(point, seconds), owner.rotation());
            let (depth, up, current, walls) = match *shape {
                WaterShape::Sea(level) => {
                    let (height, up) = owner.height_of(position);
                    (level - height, up, owner.drift(water.current, up), None)
                }
                WaterShape::Box(pose, half, [velocity, spin]) => {
                    let (middle, up) = (pose.position + velocity * seconds - position, pose.rotation * DVec3::Y);
                    let walls = Pose { position: rotation * middle, rotation: rotation * pose.rotation };
                    (
                        middle.dot(up) + half.y,
                        up,
                        pose.rotation * water.current + velocity - spin.cross(middle),
                        Some((walls, half)),
                    )
                }
            };
            let flow = Flow { density: water.density, velocity: owner.velocity_in_frame(position, current) };
            let gravity = rotation * owner.field.pull(position, DVec3::ZERO);
            LocalWater { flow, up: rotation * up, depth, gravity, walls }
        })
    }

    /// The water that a point is in.
    pub fn water_at(&self, point: DVec3, seconds: f64) -> Option<LocalWater> {
        self.waters_from(point, seconds).find(|water| water.covers(DVec3::ZERO))
    }
}

impl LocalAir {
    pub fn flow(&self) -> Flow {
        Flow { density: self.sample.density, velocity: self.sample.wind }
    }
}

impl LocalWater {
    /// Whether the end of an arm from the point is in it.
    pub fn covers(&self, arm: DVec3) -> bool {
        arm.dot(self.up) < self.depth
            && self.walls.is_none_or(|(pose, half)| pose.to_local(arm).abs().cmple(half).all())
    }
}
