//! The scene at an instant between two ticks: its cameras, lights, animations and entities.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::motion::TickMotion;
use crate::kit::scene::assets::Backend;
use crate::kit::scene::loading::{RenderSnapshot, TickData};
use crate::kit::scene::view::{Location, SpaceTransforms, Viewpoint};
use crate::wire::{Camera, CameraMode, EntityId, Light, LightKind, PlayerId, Playing, Spaces};

/// The scene at an instant between two ticks. It contains the entities of the later tick.
pub struct InterpolatedScene<'a, B: Backend> {
    pub snapshot: &'a Arc<RenderSnapshot<B>>,
    /// The interpolation factor: 0 at the later tick, and 1 at the earlier.
    pub rewind: f64,
    /// The spaces, interpolated to this instant.
    pub spaces: &'a Spaces,
    pub(crate) motion: &'a TickMotion,
    pub(super) earlier: &'a TickData,
}

impl<'a, B: Backend> InterpolatedScene<'a, B> {
    /// Returns the transforms from every space to the eye of `viewpoint`.
    pub fn space_transforms(&self, viewpoint: Viewpoint) -> SpaceTransforms<'a> {
        SpaceTransforms::new(self.spaces.tree(), viewpoint)
    }

    /// Returns the simulated seconds from this instant to the later tick.
    pub fn seconds_rewound(&self) -> f64 {
        let info = &self.snapshot.tick.info;
        self.rewind * info.tick.saturating_sub(self.earlier.info.tick) as f64 * info.tick_seconds
    }

    /// Returns the animation clips that an entity plays, with their times interpolated.
    pub fn playing(&self, id: EntityId) -> impl Iterator<Item = Playing> {
        let (playing, seconds) = (&self.snapshot.tick.playing, self.seconds_rewound() as f32);
        let from = &playing[playing.partition_point(|playing| playing.id < id)..];
        from.iter().take_while(move |playing| playing.id == id).map(move |playing| playing.rewound(seconds))
    }

    /// Returns `player`'s interpolated camera, if the simulation drives it.
    pub fn driven_viewpoint(&self, player: PlayerId) -> Option<Viewpoint> {
        let tick = &self.snapshot.tick;
        let camera = tick.camera_for(player).filter(|camera| camera.mode == CameraMode::DRIVEN)?;
        let mut viewpoint = Viewpoint::from_camera(camera, tick.cell_size);
        if let Some(earlier) =
            self.earlier_camera(player).map(|earlier| Viewpoint::from_camera(earlier, tick.cell_size))
            && let Some(earlier) = earlier.in_space(self.motion.spaces.tree(), camera.space)
            && let Some(to_previous) = viewpoint.location.offset_to(&earlier.location, tick.cell_size)
        {
            viewpoint.location = viewpoint.location.translated(to_previous * self.rewind, tick.cell_size);
            if viewpoint.rotation != earlier.rotation {
                viewpoint.rotation = viewpoint.rotation.slerp(earlier.rotation, self.rewind).normalize();
            }
            viewpoint.fov += (earlier.fov - viewpoint.fov) * self.rewind as f32;
        }
        Some(viewpoint)
    }

    /// Returns whether `player`'s camera has cut between the two ticks.
    pub fn is_camera_cut(&self, player: PlayerId) -> bool {
        self.snapshot.tick.camera_for(player).is_some() && self.earlier_camera(player).is_none()
    }

    fn earlier_camera(&self, player: PlayerId) -> Option<&Camera> {
        let identity = |camera: &Camera| (camera.player, camera.mode, camera.discontinuity);
        let later = identity(self.snapshot.tick.camera_for(player)?);
        self.earlier.camera_for(player).filter(|earlier| identity(earlier) == later)
    }

    /// Returns whether everything is exactly at its pose in the later tick.
    pub fn is_stationary(&self) -> bool {
        self.rewind == 0.0 || self.earlier.has_same_poses(&self.snapshot.tick)
    }

    /// Returns the packet's lights, each with its interpolated direction and its displacement from the position in
    /// the packet.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DVec3)> {
        let rewind = self.rewind as f32;
        self.snapshot.tick.lights.iter().zip(&self.motion.lights).map(move |(light, &(to_previous, earlier))| {
            let direction = light.direction.lerp(earlier, rewind).normalize_or(Vec3::NEG_Y);
            (Light { direction, ..*light }, to_previous * self.rewind)
        })
    }

    /// Returns the directional lights of the camera's space and its ancestors, brightest first, in the axes of the
    /// camera's space.
    pub fn suns(&self, viewpoint: Viewpoint) -> Vec<Light> {
        let transforms = self.space_transforms(viewpoint);
        let is_on = |light: &Light| light.color.is_finite() && light.color.max_element() > 0.0;
        let applies = |light: &Light| light.kind == LightKind::DIRECTIONAL && transforms.contains_eye(light.space);
        let suns = self.lights().map(|(light, _)| light).filter(|light| is_on(light) && applies(light));
        let mut suns: Vec<_> =
            suns.filter_map(|light| Some(transforms.corner(light.space, light.cell)?.rotate_light(light))).collect();
        suns.sort_by(|a, b| b.color.element_sum().total_cmp(&a.color.element_sum()));
        suns
    }

    /// Returns an entity's interpolated location and its bounding radius. An entity in the static tree isn't found.
    pub fn find_entity(&self, id: EntityId) -> Option<(Location, f32)> {
        let tick = &self.snapshot.tick;
        let index = tick.instances.iter().position(|instance| instance.id == id)?;
        let group =
            tick.groups.iter().find(|group| (group.first..group.first + group.count).contains(&(index as u32)))?;
        let instance = &tick.instances[index];
        let to_previous =
            self.motion.instances[index].map(|earlier| earlier.to_previous * self.rewind).unwrap_or_default();
        let offset = Some(instance.offset.as_dvec3() + to_previous).filter(|offset| offset.is_finite())?;
        let bounds = self.snapshot.models.get(instance.look as usize)?.as_ref()?.bounds;
        let radius = (bounds.min.abs().max(bounds.max.abs()) * instance.scale).length();
        Some((Location { space: group.space, cell: group.cell, offset }, radius))
    }
}
