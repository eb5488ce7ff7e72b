//! The part of an entity's state that is needed to draw it.

use std::f64::consts::PI;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::bytes_of;
use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition, turn};
use farfield_shm::wire::{self, EntityId, Instance, Look, RoomId};
use glam::{DVec3, Vec3};

use crate::content::{Extent, Light, LightKind, ProxyPiece};
use crate::physics::{Pose, arc};
use crate::state::{Canopy, Entity, EntityKind};

/// The drag coefficient from which a parachute's drawn size follows.
const CANOPY_DRAG: f64 = 1.5;

/// A copy of an entity's pose, model and lights, which can be sent to other threads.
#[derive(Clone, Debug)]
pub(super) struct Renderable {
    pub id: EntityId,
    pub space: SpaceId,
    pub room: RoomId,
    pub pose: Pose,
    kind: Arc<EntityKind>,
    entity_scale: Vec3,
    color: Vec3,
    discontinuity: u16,
    /// Its wheels and its parachute, which are drawn as instances of their own.
    pub fittings: Box<[Self]>,
}

/// A light of an entity or of its model, in the entity's space.
struct PlacedLight {
    id: EntityId,
    position: DVec3,
    direction: DVec3,
    light: Light,
}

impl Renderable {
    /// Returns `None` if the entity is neither drawn nor a light.
    pub fn of(entity: &Entity) -> Option<Self> {
        is_visible(entity).then(|| {
            let own = Self {
                id: entity.id,
                space: entity.space,
                room: entity.room(),
                pose: entity.pose(),
                kind: entity.kind.clone(),
                entity_scale: entity.scale.as_vec3(),
                color: entity.color,
                discontinuity: entity.discontinuity,
                fittings: Box::default(),
            };
            Self { fittings: own.fittings_of(entity).unwrap_or_default(), ..own }
        })
    }

    fn fittings_of(&self, entity: &Entity) -> Option<Box<[Self]>> {
        let (equipment, state) = (entity.equipment()?, entity.components.equipment.as_ref()?);
        let fitting = |index, kind: &Option<Arc<EntityKind>>, pose: Pose, scale: DVec3| {
            let (id, kind, pose) = (self.id.fitting(index), kind.clone()?, self.pose.then(pose));
            Some(Self {
                id,
                kind,
                pose,
                entity_scale: scale.as_vec3(),
                color: Vec3::ONE,
                fittings: Box::default(),
                ..*self
            })
        };
        let wheels = equipment.wheels.iter().zip(&state.wheels).enumerate().filter(|(_, (wheel, _))| wheel.visible);
        let wheels = wheels.filter_map(|(index, (wheel, state))| {
            let rotation = turn(DVec3::NEG_Y * state.steer) * turn(DVec3::NEG_X * state.angle);
            let pose = Pose { position: wheel.position + DVec3::Y * state.compression, rotation };
            fitting(index, &self.kind.wheel, pose, DVec3::splat(wheel.radius))
        });
        let canopy = equipment.parachute.and_then(|parachute| {
            let Canopy::Out(width, trail) = state.canopy else { return None };
            let pose = Pose { position: parachute.position, rotation: arc(DVec3::Y, trail.try_normalize()?) };
            let radius = (parachute.drag_area / (CANOPY_DRAG * PI)).sqrt();
            fitting(
                equipment.wheels.len(),
                &self.kind.parachute,
                pose,
                DVec3::new(width, 1.0, width).max(DVec3::splat(0.05)) * radius,
            )
        });
        Some(wheels.chain(canopy).collect())
    }

    pub fn cell(&self, size: CellSize) -> Cell {
        size.cell_of(WorldPosition(self.pose.position))
    }

    pub fn look(&self) -> Option<&Look> {
        self.kind.art.as_ref().map(|(look, _)| look)
    }

    /// Returns the instance record. The caller fills in the offset and the look index, which depend on the container.
    pub fn instance(&self) -> Instance {
        let channel = |value: f32| (value * f32::from(u16::MAX) + 0.5) as u16;
        Instance {
            id: self.id,
            rotation: self.pose.rotation.as_quat().to_array(),
            scale: self.scale(),
            color: self.color.extend(1.0).to_array().map(channel),
            discontinuity: self.discontinuity,
            ..Instance::default()
        }
    }

    fn scale(&self) -> Vec3 {
        self.kind.art.as_ref().map_or(Vec3::ONE, |(_, art)| art.scale) * self.entity_scale
    }

    fn local_extent(&self) -> Extent {
        let (bounds, scale) = (self.kind.bounds, self.entity_scale.as_dvec3());
        Extent { min: bounds.min * scale, max: bounds.max * scale }
    }

    /// Returns the radius in metres of a bounding sphere around the position, which holds for any rotation.
    pub fn radius(&self) -> f32 {
        let local = self.local_extent();
        (local.min.abs().max(local.max.abs()).length() as f32)
            .max(self.kind.clip_set.reach * self.scale().abs().max_element())
    }

    /// Returns the bounding box of the model and of its lights' ranges.
    pub fn extent(&self) -> Extent {
        let own = self.pose.place(self.local_extent()).union(Extent::around(self.pose.position, 0.0));
        let lamps = self.placed_lights().filter(|placed| !placed.light.is_sun());
        lamps.map(|lamp| Extent::around(lamp.position, lamp.light.range.into())).fold(own, Extent::union)
    }

    /// Returns the model as an input to a merged proxy whose origin is `origin`.
    pub fn proxy_piece(&self, origin: WorldPosition) -> Option<ProxyPiece> {
        let offset = WorldPosition(self.pose.position).offset_from(origin);
        Some(ProxyPiece::instance(self.look()?.model, offset, self.pose.rotation.as_quat(), self.scale(), self.color))
    }

    /// Returns whether it has a light that reaches everywhere, and so belongs in every packet.
    pub fn has_sun(&self) -> bool {
        self.kind.has_sun()
    }

    pub fn lights(&self, size: CellSize) -> impl Iterator<Item = wire::Light> {
        self.placed_lights().map(move |placed| self.record(placed, size))
    }

    /// Returns the lights that reach everywhere.
    pub fn suns(&self, size: CellSize) -> impl Iterator<Item = wire::Light> {
        self.placed_lights().filter(|placed| placed.light.is_sun()).map(move |placed| self.record(placed, size))
    }

    /// Returns the other lights. Only they are stored in tree nodes.
    pub fn local_lights(&self, size: CellSize) -> impl Iterator<Item = wire::Light> {
        self.placed_lights().filter(|placed| !placed.light.is_sun()).map(move |placed| self.record(placed, size))
    }

    /// Returns its own light, and then those of its model, which are numbered after its wheels and its parachute.
    fn placed_lights(&self) -> impl Iterator<Item = PlacedLight> {
        let Pose { position, rotation } = self.pose;
        let own = |light| PlacedLight { id: self.id, position, direction: rotation * DVec3::NEG_Z, light };
        let of_model = self.kind.model_lights.iter().enumerate().map(move |(index, &(offset, direction, light))| {
            let scale = self.scale();
            PlacedLight {
                id: self.id.fitting(self.kind.blueprint.wheels().len() + 1 + index),
                position: position + rotation * (offset.as_dvec3() * scale.as_dvec3()),
                direction: rotation * (direction * scale).as_dvec3().normalize_or(DVec3::NEG_Z),
                light: light.scaled(scale.abs().max_element()),
            }
        });
        self.kind.blueprint.light.map(own).into_iter().chain(of_model)
    }

    fn record(&self, PlacedLight { id, position, direction, light }: PlacedLight, size: CellSize) -> wire::Light {
        let place = size.split(WorldPosition(position));
        wire::Light {
            id,
            cell: place.cell,
            room: self.room,
            space: self.space,
            offset: place.offset,
            direction: direction.as_vec3(),
            color: light.color,
            range: light.range,
            inner_cos: libm::cosf(light.inner_angle.to_radians()),
            outer_cos: libm::cosf(light.outer_angle.to_radians()),
            kind: match light.kind {
                LightKind::Directional => wire::LightKind::DIRECTIONAL,
                LightKind::Point => wire::LightKind::POINT,
                LightKind::Spot => wire::LightKind::SPOT,
            },
            discontinuity: self.discontinuity,
            ..wire::Light::default()
        }
    }
}

/// Renderables that look the same have the same hash.
impl Hash for Renderable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(bytes_of(&self.pose));
        state.write(bytes_of(&[self.entity_scale, self.color]));
        state.write_u64(self.kind.digest);
        state.write_u32(self.room.0);
        self.fittings.iter().for_each(|fitting| fitting.hash(state));
    }
}

fn is_visible(entity: &Entity) -> bool {
    !entity.set_aside && (entity.kind.art.is_some() || entity.kind.blueprint.light.is_some())
}
