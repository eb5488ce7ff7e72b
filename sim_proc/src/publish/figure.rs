//! An entity as it is drawn.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::bytes_of;
use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::{self, EntityId, Instance, Look, RoomId};
use glam::{DVec3, Vec3};

use crate::content::{Extent, LightKind, Piece};
use crate::physics::Pose;
use crate::world::{Entity, Kind};

/// The part of an entity that shows.
#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub id: EntityId,
    pub space: SpaceId,
    pub room: RoomId,
    pub pose: Pose,
    kind: Arc<Kind>,
    stretch: Vec3,
    color: Vec3,
    discontinuity: u16,
}

impl Figure {
    /// The figure of an entity that is drawn or gives light.
    pub fn of(entity: &Entity) -> Option<Self> {
        shows(entity).then(|| Self {
            id: entity.id,
            space: entity.space,
            room: entity.room(),
            pose: entity.pose(),
            kind: entity.kind.clone(),
            stretch: entity.stretch.as_vec3(),
            color: entity.color,
            discontinuity: entity.discontinuity,
        })
    }

    pub fn cell(&self, size: CellSize) -> Cell {
        size.cell_of(WorldPosition(self.pose.position))
    }

    pub fn look(&self) -> Option<&Look> {
        self.kind.art.as_ref().map(|(look, _)| look)
    }

    /// Its instance, but for the offset and the look, which depend on where it is put.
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
        self.kind.art.as_ref().map_or(Vec3::ONE, |(_, art)| art.scale) * self.stretch
    }

    fn local_extent(&self) -> Extent {
        let (bounds, stretch) = (self.kind.bounds, self.stretch.as_dvec3());
        Extent { min: bounds.min * stretch, max: bounds.max * stretch }
    }

    /// Metres from its position to its farthest part, however it turns.
    pub fn radius(&self) -> f32 {
        let local = self.local_extent();
        (local.min.abs().max(local.max.abs()).length() as f32)
            .max(self.kind.repertoire.reach * self.scale().abs().max_element())
    }

    /// Holds what it draws and lights.
    pub fn extent(&self) -> Extent {
        let lit = self.kind.blueprint.light.filter(|_| !self.is_sun()).map_or(0.0, |light| light.range.into());
        self.pose.place(self.local_extent()).union(Extent::around(self.pose.position, lit))
    }

    /// Its part in a proxy whose origin is `origin`.
    pub fn piece(&self, origin: WorldPosition) -> Option<Piece> {
        let offset = WorldPosition(self.pose.position).offset_from(origin);
        Some(Piece::instance(self.look()?.model, offset, self.pose.rotation.as_quat(), self.scale(), self.color))
    }

    /// Whether its light reaches everywhere, and so belongs in every packet.
    pub fn is_sun(&self) -> bool {
        self.kind.blueprint.is_sun()
    }

    /// Its light, if that is one that belongs in a node.
    pub fn lamp(&self, size: CellSize) -> Option<wire::Light> {
        self.light(size).filter(|_| !self.is_sun())
    }

    pub fn light(&self, size: CellSize) -> Option<wire::Light> {
        let light = self.kind.blueprint.light?;
        let place = size.split(WorldPosition(self.pose.position));
        Some(wire::Light {
            id: self.id,
            cell: place.cell,
            room: self.room,
            space: self.space,
            offset: place.offset,
            direction: (self.pose.rotation * DVec3::NEG_Z).as_vec3(),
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
        })
    }
}

/// Equal for figures that show alike.
impl Hash for Figure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(bytes_of(&self.pose));
        state.write(bytes_of(&[self.stretch, self.color]));
        state.write_u64(self.kind.digest);
        state.write_u32(self.room.0);
    }
}

fn shows(entity: &Entity) -> bool {
    !entity.set_aside && (entity.kind.art.is_some() || entity.kind.blueprint.light.is_some())
}
