//! The record of one entity.

use std::sync::Arc;

use bytemuck::bytes_of;
use farfield_shm::coords::{CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::EntityId;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Kind;
use super::walker::Walker;
use crate::content::{Body, Extent, LayerMask, MassProperties, Spawn};
use crate::physics::{Motion, Pose, Solid};
use crate::world::data::Data;
use crate::world::rooms::Indoors;
use crate::world::{Animation, Coast, Span};

/// All of an entity's state. `K` is its kind: shared in memory, and an index when it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entity<K = Arc<Kind>> {
    pub id: EntityId,
    pub kind: K,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub space: SpaceId,
    pub motion: Motion,
    /// Scales its solid and its art, so that entities of many sizes can share a kind.
    #[serde(default = "unstretched", skip_serializing_if = "is_unstretched")]
    pub stretch: DVec3,
    pub color: Vec3,
    #[serde(default, skip_serializing_if = "is_default")]
    pub acceleration: DVec3,
    /// Force and torque that act in the next tick only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub load: Option<Box<[DVec3; 2]>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub walker: Option<Box<Walker>>,
    /// The orbit that it follows, while it is not in the solver.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coast: Option<Box<Coast>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub indoors: Option<Box<Indoors>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Option<Data>,
    /// Takes the place of its kind's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub animation: Option<Arc<Animation>>,
    /// Takes the place of its kind's, stretched or not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mass: Option<Box<MassProperties>>,
    /// The layers that it is in and those that it collides with, in place of its kind's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filter: Option<[LayerMask; 2]>,
    /// Counts its teleports, and wraps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub discontinuity: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asleep: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub set_aside: bool,
}

/// An entity's [digest](Entity::digest), from its two parts.
pub(super) fn digest_with(motion: &Motion, digest_but_motion: u64) -> u64 {
    xxh3_64_with_seed(bytes_of(motion), digest_but_motion)
}

impl Entity {
    /// It is in `space`, whichever `spawn` names.
    pub fn new(id: EntityId, space: SpaceId, kind: Arc<Kind>, spawn: &Spawn) -> Self {
        let body = kind.blueprint.body;
        let pose = Pose { position: spawn.position, rotation: spawn.rotation };
        let moving = Motion { pose, velocity: spawn.velocity, spin: spawn.spin };
        Self {
            id,
            kind,
            name: spawn.name.as_deref().map(Arc::from),
            space,
            motion: if body == Body::Fixed { Motion { pose, ..Motion::default() } } else { moving },
            stretch: DVec3::ONE,
            color: spawn.color,
            acceleration: spawn.acceleration,
            load: None,
            coast: None,
            walker: (body == Body::Character).then(Box::default),
            indoors: None,
            data: None,
            animation: None,
            mass: None,
            filter: None,
            discontinuity: 0,
            asleep: false,
            set_aside: false,
        }
    }

    /// Copy `index` of a repeat, of which this is the first.
    pub fn copy(&self, index: u64, position: DVec3) -> Self {
        let mut copy = Self { id: EntityId(self.id.0 + index), ..self.clone() };
        copy.motion.pose.position = position;
        copy
    }

    pub fn pose(&self) -> Pose {
        self.motion.pose
    }

    pub fn position(&self) -> DVec3 {
        self.motion.pose.position
    }

    fn is_simulated(&self) -> bool {
        !self.set_aside && self.coast.is_none()
    }

    /// Whether it is a member of a region while it is live.
    pub fn is_movable(&self) -> bool {
        self.is_simulated() && matches!(self.kind.blueprint.body, Body::Dynamic | Body::Kinematic | Body::Character)
    }

    /// Whether the world moves it each tick, apart from what the solver does.
    pub fn is_driven(&self) -> bool {
        let thrusts = self.acceleration != DVec3::ZERO;
        self.is_simulated()
            && match self.kind.blueprint.body {
                Body::Character => true,
                Body::Dynamic => self.load.is_some(),
                Body::Kinematic => thrusts,
                Body::None => thrusts || !self.motion.is_at_rest(),
                Body::Fixed => false,
            }
    }

    pub fn is_solid(&self) -> bool {
        self.is_simulated() && self.kind.solid.is_some()
    }

    /// Its solid, stretched, with the mass properties in force. This may allocate.
    pub fn solid(&self) -> Option<Solid> {
        let mut solid = self.kind.solid.as_ref()?.stretched(self.stretch);
        if self.mass.is_some() || self.stretch != DVec3::ONE {
            self.known_mass().inspect(|mass| solid.set_mass_properties(mass));
        }
        Some(solid)
    }

    /// Those in force, in its own axes, whether it has a solid or not. This may allocate.
    pub fn mass_properties(&self) -> MassProperties {
        self.known_mass().or_else(|| Some(self.solid()?.mass_properties())).unwrap_or(self.kind.mass)
    }

    /// Its mass properties, unless they follow from a solid that is stretched.
    pub(super) fn known_mass(&self) -> Option<MassProperties> {
        let blueprint = &self.kind.blueprint;
        match self.mass.as_deref() {
            Some(mass) => Some(*mass),
            None if self.stretch == DVec3::ONE => Some(self.kind.mass),
            None if blueprint.centre_of_mass.is_none() && blueprint.inertia.is_none() => None,
            None => Some(self.kind.mass.stretched(self.stretch)),
        }
    }

    /// The collision layers that it is in, and those that it collides with.
    pub fn filter(&self) -> [LayerMask; 2] {
        self.filter.unwrap_or([self.kind.blueprint.layers, self.kind.blueprint.collides_with])
    }

    /// Holds its solid and its art.
    pub fn extent(&self) -> Extent {
        self.pose().place(self.local_extent())
    }

    /// Metres from its position to its farthest part, however it turns.
    pub fn radius(&self) -> f64 {
        let local = self.local_extent();
        local.min.abs().max(local.max.abs()).length()
    }

    /// Metres from its position to the farthest place where it draws, lights or collides.
    pub fn reach(&self) -> f64 {
        let lamp = self.kind.blueprint.light.filter(|_| !self.kind.blueprint.is_sun());
        self.radius().max(lamp.map_or(0.0, |light| light.range.into()))
    }

    fn local_extent(&self) -> Extent {
        Extent { min: self.kind.bounds.min * self.stretch, max: self.kind.bounds.max * self.stretch }
    }

    /// The cells that decide whether it is live: the one that holds its position, or all that it
    /// touches if it is large.
    pub fn home(&self, size: CellSize) -> Span {
        if self.radius() > size.metres() / 2.0 {
            return Span::of(self.space, self.extent(), size);
        }
        Span::cell(self.space, size.cell_of(WorldPosition(self.position())))
    }

    /// Changes whenever it is an obstacle in another place, or to other things.
    pub fn stamp(&self) -> u64 {
        let layers = self.layers();
        xxh3_64_with_seed(bytes_of(&self.motion.pose), xxh3_64(bytes_of(&[layers.own, layers.meets])))
    }

    /// A hash of every field. The world's hash holds the sum of these, which no order changes and
    /// which is mended one entity at a time.
    pub fn digest(&self) -> u64 {
        digest_with(&self.motion, self.digest_but_motion())
    }

    /// The part of the digest that a tick seldom changes.
    pub(super) fn digest_but_motion(&self) -> u64 {
        let Self {
            id, kind, name, stretch, color, acceleration, load, walker, coast, indoors, data, animation, ..
        } = self;
        let mut words = [0_u64; 13];
        words[..6].copy_from_slice(&bytemuck::cast::<_, [u64; 6]>([*stretch, *acceleration]));
        let flags = u32::from(self.discontinuity) | u32::from(self.asleep) << 16 | u32::from(self.set_aside) << 17;
        let [red, green, blue] = color.to_array().map(f32::to_bits);
        words[6..8].copy_from_slice(&bytemuck::cast::<_, [u64; 2]>([red, green, blue, flags]));
        let data = data.as_ref().map_or(0, |data| data.digest);
        words[8..12].copy_from_slice(&[id.0, kind.digest, data, self.space.0.into()]);
        let rare = (name, load, walker, coast, indoors, animation);
        if !matches!(rare, (None, None, None, None, None, None)) {
            words[12] = xxh3_64(&postcard::to_stdvec(&rare).expect("these are plain data"));
        }
        // These are hashed apart, so that an entity without them has the digest that a save of 0.1.0 expects.
        if self.mass.is_some() || self.filter.is_some() {
            let changed = postcard::to_stdvec(&(&self.mass, self.filter)).expect("these are plain data");
            words[12] = xxh3_64_with_seed(&changed, words[12]);
        }
        xxh3_64(bytemuck::cast_slice(&words))
    }
}

impl<K> Entity<K> {
    /// The same entity with its kind in another form.
    pub(super) fn with_kind<L>(self, kind: L) -> Entity<L> {
        Entity {
            id: self.id,
            kind,
            name: self.name,
            space: self.space,
            motion: self.motion,
            stretch: self.stretch,
            color: self.color,
            acceleration: self.acceleration,
            load: self.load,
            coast: self.coast,
            walker: self.walker,
            indoors: self.indoors,
            data: self.data,
            animation: self.animation,
            mass: self.mass,
            filter: self.filter,
            discontinuity: self.discontinuity,
            asleep: self.asleep,
            set_aside: self.set_aside,
        }
    }
}

/// Whether a field can be left out of a save. It compares bytes, since −0 equals 0 but hashes apart.
fn is_default<T: Default + Serialize>(value: &T) -> bool {
    let (mut own, mut default) = ([0; 32], [0; 32]);
    let own = postcard::to_slice(value, &mut own);
    own.is_ok() && own == postcard::to_slice(&T::default(), &mut default)
}

fn unstretched() -> DVec3 {
    DVec3::ONE
}

fn is_unstretched(stretch: &DVec3) -> bool {
    *stretch == DVec3::ONE
}
