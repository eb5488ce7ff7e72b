//! The record of one entity.

use std::sync::Arc;

use bytemuck::bytes_of;
use farfield_shm::coords::{CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::{EntityId, RoomId};
use glam::{DVec3, Vec3};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::EntityKind;
use crate::content::Light;
use crate::content::{
    Body, CollisionFilter, Equipment, Extent, LayerMask, MassProperties, RoomLayers, Shape, Spawn, VehicleControls,
};
use crate::physics::{CollisionShape, GroundContact, Motion, Pose};
use crate::state::cell_range::CellRange;
use crate::state::components::{Animation, Components, EquipmentState, WaterBox};
use crate::state::spaces::ContentBounds;
use glam::DQuat;

/// All of an entity's state.
#[derive(Clone, Debug)]
pub(crate) struct Entity {
    pub id: EntityId,
    pub kind: Arc<EntityKind>,
    pub name: Option<Arc<str>>,
    pub space: SpaceId,
    pub motion: Motion,
    /// Scales its collision shape and its model, so that entities of many sizes can share a kind.
    pub scale: DVec3,
    pub color: Vec3,
    /// Its constant thrust, in metres a second squared.
    pub acceleration: DVec3,
    pub components: Components,
    /// Counts its teleports, and wraps.
    pub discontinuity: u16,
    pub asleep: bool,
    /// Whether it has been quarantined, for falling past the kill plane or for numbers that aren't finite.
    pub set_aside: bool,
}

/// An entity's [digest](Entity::digest), from its two parts.
pub(super) fn digest_with(motion: &Motion, digest_but_motion: u64) -> u64 {
    xxh3_64_with_seed(bytes_of(motion), digest_but_motion)
}

impl Entity {
    /// It is in `space`, whichever `spawn` names.
    pub fn new(id: EntityId, space: SpaceId, kind: Arc<EntityKind>, spawn: &Spawn) -> Self {
        let body = kind.blueprint.body;
        let pose = Pose { position: spawn.position, rotation: spawn.rotation };
        let moving = Motion { pose, velocity: spawn.velocity, spin: spawn.spin };
        let equipment = kind.blueprint.equipment.as_deref();
        let state = equipment.map(|equipment| Box::new(EquipmentState::new(equipment, kind.mass)));
        let components = Components {
            character: (body == Body::Character).then(Box::default),
            mass: state.as_ref().zip(equipment).and_then(|(state, it)| state.loaded_mass(it.tank?)).map(Box::new),
            equipment: state,
            water: kind.blueprint.water.as_ref().map(|_| WaterBox),
            ..Components::default()
        };
        Self {
            id,
            kind,
            name: spawn.name.as_deref().map(Arc::from),
            space,
            motion: if body == Body::Fixed { Motion { pose, ..Motion::default() } } else { moving },
            scale: DVec3::ONE,
            color: spawn.color,
            acceleration: spawn.acceleration,
            components,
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

    /// The same entity, with its pose and its motion turned about its own position.
    pub fn turned(mut self, turn: Option<DQuat>) -> Self {
        if let Some(turn) = turn {
            let Motion { pose, velocity, spin } = &mut self.motion;
            (pose.rotation, *velocity, *spin) = ((turn * pose.rotation).normalize(), turn * *velocity, turn * *spin);
        }
        self
    }

    pub fn pose(&self) -> Pose {
        self.motion.pose
    }

    pub fn position(&self) -> DVec3 {
        self.motion.pose.position
    }

    fn is_simulated(&self) -> bool {
        !self.set_aside && self.components.orbit.is_none()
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
                Body::Dynamic => self.components.external_force.is_some(),
                _ if self.components.attached.is_some() => false,
                Body::Kinematic => thrusts,
                Body::None => thrusts || !self.motion.is_at_rest(),
                Body::Fixed => false,
            }
    }

    pub fn is_solid(&self) -> bool {
        self.is_simulated() && self.kind.solid.is_some()
    }

    /// Whether casts can hit it. Unlike [`is_solid`](Self::is_solid), this holds while it coasts.
    pub fn has_collider(&self) -> bool {
        !self.set_aside && self.kind.solid.is_some()
    }

    /// Whether forces move it.
    pub fn is_dynamic(&self) -> bool {
        self.kind.blueprint.body == Body::Dynamic && !self.set_aside
    }

    /// Whether gravity moves it.
    pub fn falls(&self) -> bool {
        matches!(self.kind.blueprint.body, Body::Dynamic | Body::Character)
    }

    pub fn is_observer(&self) -> bool {
        self.components.observer.unwrap_or(self.kind.blueprint.observer)
    }

    /// The entity that it is attached to.
    pub fn parent(&self) -> Option<EntityId> {
        Some(self.components.attached.as_ref()?.parent)
    }

    /// Its centre of mass. This may allocate.
    pub fn centre(&self) -> DVec3 {
        self.pose().to_space(self.mass_properties().centre_of_mass)
    }

    /// Bounds on it, for its space to [allow for](crate::state::Globals::grow_contents).
    pub fn content_bounds(&self) -> ContentBounds {
        let (extent, is_round) = (self.extent(), matches!(self.kind.blueprint.shape, Some(Shape::Sphere(_))));
        let radius = if is_round { self.local_extent().max.max_element() } else { self.radius() };
        ContentBounds { extent, radius: extent.farthest().min(self.position().length() + radius) }
    }

    /// Its collision shape, scaled, with its current mass properties. This may allocate.
    pub fn solid(&self) -> Option<CollisionShape> {
        let mut solid = self.kind.solid.as_ref()?.scaled(self.scale);
        if self.components.mass.is_some() || self.scale != DVec3::ONE {
            self.known_mass().inspect(|mass| solid.set_mass_properties(mass));
        }
        Some(solid)
    }

    /// Its current mass properties, in its own axes, whether or not it has a collider. This may allocate.
    pub fn mass_properties(&self) -> MassProperties {
        self.known_mass().or_else(|| Some(self.solid()?.mass_properties())).unwrap_or(self.kind.mass)
    }

    /// Its mass properties, unless they follow from a collision shape that is scaled.
    pub(super) fn known_mass(&self) -> Option<MassProperties> {
        let blueprint = &self.kind.blueprint;
        match self.components.mass.as_deref() {
            Some(mass) => Some(*mass),
            None if self.scale == DVec3::ONE => Some(self.kind.mass),
            None if blueprint.centre_of_mass.is_none() && blueprint.inertia.is_none() => None,
            None => Some(self.kind.mass.stretched(self.scale)),
        }
    }

    /// The collision layers that it is in, and those that it collides with.
    pub fn filter(&self) -> [LayerMask; 2] {
        self.components.collision_filter.unwrap_or([self.kind.blueprint.layers, self.kind.blueprint.collides_with])
    }

    /// Its collision filter, together with the layers of its room.
    pub fn layers(&self) -> CollisionFilter {
        CollisionFilter::new(self.room_layers(), self.filter())
    }

    pub fn room(&self) -> RoomId {
        self.components.room.as_ref().map_or(RoomId::OUTDOORS, |state| state.room)
    }

    pub fn room_layers(&self) -> RoomLayers {
        self.components.room.as_ref().map_or(RoomLayers::OUTDOORS, |state| state.layers)
    }

    /// Its equipment as its blueprint gives it, without what a `craft` adds.
    pub fn equipment(&self) -> Option<&Equipment> {
        self.kind.blueprint.equipment.as_deref()
    }

    pub fn is_fitted(&self) -> bool {
        self.kind.blueprint.equipment.is_some() || self.kind.blueprint.craft.is_some()
    }

    /// The controls of its vehicle, if it is the part that has them.
    pub fn controls(&self) -> Option<VehicleControls> {
        self.components.equipment.as_ref()?.controls
    }

    /// What a character stands on.
    pub fn ground_contact(&self) -> Option<GroundContact> {
        self.components.character.as_ref()?.ground_contact
    }

    /// Makes a character airborne.
    pub fn leave_ground(&mut self) {
        self.components.character.iter_mut().for_each(|character| character.ground_contact = None);
    }

    /// The clips that it has been told to play, or else those that its blueprint has played since the world began.
    pub fn current_animation(&self) -> Option<&Arc<Animation>> {
        let animation = self.components.animation.as_ref().or(self.kind.animation.as_ref());
        animation.filter(|animation| !animation.layers.is_empty())
    }

    /// The bounding box of its collision shape and its model.
    pub fn extent(&self) -> Extent {
        self.pose().place(self.local_extent())
    }

    /// Metres from its position to its farthest part, however it turns.
    pub fn radius(&self) -> f64 {
        self.local_extent().farthest()
    }

    /// Metres from its position to the farthest place where it draws, lights or collides.
    pub fn reach(&self) -> f64 {
        let lamp = self.kind.blueprint.light.filter(|_| !self.kind.blueprint.is_sun());
        let of_model =
            Light::reach_of(&self.kind.model_lights) * (self.kind.blueprint.scale * self.scale).abs().max_element();
        self.radius().max(lamp.map_or(0.0, |light| light.range.into())).max(of_model)
    }

    /// Its bounding box in its own axes.
    pub fn local_extent(&self) -> Extent {
        Extent { min: self.kind.bounds.min * self.scale, max: self.kind.bounds.max * self.scale }
    }

    /// The cells that decide whether it is live: the one that holds its position, or all that it
    /// touches if it is large.
    pub fn home_cells(&self, size: CellSize) -> CellRange {
        if self.radius() > size.metres() / 2.0 {
            return CellRange::of(self.space, self.extent(), size);
        }
        CellRange::cell(self.space, size.cell_of(WorldPosition(self.position())))
    }

    /// A hash of its pose and its collision filter, which tells a region when its static collider is out of date.
    pub fn collider_digest(&self) -> u64 {
        xxh3_64_with_seed(bytes_of(&self.motion.pose), self.filter_digest())
    }

    /// A hash of what decides which others it collides with.
    pub fn filter_digest(&self) -> u64 {
        let layers = self.layers();
        xxh3_64(bytes_of(&[layers.own, layers.meets, self.parent().unwrap_or_default().0]))
    }

    /// A hash of every field. The world's hash holds the sum of these, which no order changes and which is updated one
    /// entity at a time.
    pub fn digest(&self) -> u64 {
        digest_with(&self.motion, self.digest_but_motion())
    }

    /// The sum of the digests of several entities.
    pub fn digest_of_all<'a>(entities: impl IntoIterator<Item = &'a Self>) -> u64 {
        entities.into_iter().map(Self::digest).fold(0, u64::wrapping_add)
    }

    /// The part of the digest that a tick seldom changes.
    pub(super) fn digest_but_motion(&self) -> u64 {
        let Self {
            id,
            kind,
            name,
            space,
            motion: _,
            scale,
            color,
            acceleration,
            components,
            discontinuity,
            asleep,
            set_aside,
        } = self;
        let mut words = [0_u64; 13];
        words[..6].copy_from_slice(&bytemuck::cast::<_, [u64; 6]>([*scale, *acceleration]));
        let flags = u32::from(*discontinuity) | u32::from(*asleep) << 16 | u32::from(*set_aside) << 17;
        let [red, green, blue] = color.to_array().map(f32::to_bits);
        words[6..8].copy_from_slice(&bytemuck::cast::<_, [u64; 2]>([red, green, blue, flags]));
        let name = name.as_ref().map_or(0, |name| xxh3_64(name.as_bytes()));
        words[8..].copy_from_slice(&[id.0, kind.digest, components.digest(), space.0.into(), name]);
        xxh3_64(bytemuck::cast_slice(&words))
    }
}
