//! Switches between the camera that the simulation drives and the free camera.

use std::sync::Arc;

use farfield_shm::kit::scene::{Backend, InputState, InterpolatedScene, Location, PlayerClient, Viewpoint};
use farfield_shm::wire::control::{EntityState, Query};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::DVec3;

use super::fly::FlyCamera;
use super::follow::{CameraFollow, FollowTarget};
use super::framing::{space_after, view_of_entity, view_of_space};

/// The time over which the camera's velocity is averaged.
const VELOCITY_SECONDS: f64 = 0.2;

/// The radius assumed for a static entity, whose bounds aren't in the packet, in metres.
const DEFAULT_ENTITY_RADIUS: f64 = 3.0;

/// A request to move the camera. It is carried out at the next update that has a packet.
#[derive(Clone, Debug)]
pub enum CameraRequest {
    /// Follow a target from the camera's current position.
    Follow(FollowTarget),
    /// Go to the space of this name. If there is none, go to the entity of this name or id, and follow it.
    Named(String),
    /// Go to an entity that the simulation has looked up, and follow it.
    Entity(Arc<EntityState>),
    /// Go to the named space that is this many places after the camera's.
    NextSpace(isize),
}

/// The window's camera. It belongs to the window, so it persists across restarts of the world.
#[derive(Debug, Default)]
pub struct CameraController {
    pub viewpoint: Viewpoint,
    /// The smoothed velocity, in metres a second.
    pub velocity: DVec3,
    /// `None` while the simulation drives the camera.
    pub fly_camera: Option<FlyCamera>,
    /// Whether the user has switched from the game's camera to the free one.
    pub is_free: bool,
    /// Whether the simulation has driven the camera.
    driven: bool,
    /// The entity that the world's camera follows.
    player_entity: Option<EntityId>,
    follow: CameraFollow,
    request: Option<CameraRequest>,
    /// While an entity is being looked up, this holds the previous reply, so that the new one can be recognised.
    pending_query: Option<Option<Arc<EntityState>>>,
}

impl CameraController {
    /// Makes a controller that first goes to the space or entity of this name, if one is given.
    pub fn starting_at(name: Option<String>) -> Self {
        Self { request: name.map(CameraRequest::Named), ..Self::default() }
    }

    pub fn toggle_free(&mut self) {
        self.is_free = !self.is_free;
        self.follow.target = None;
    }

    /// Queues a request, which will also switch to the free camera.
    pub fn request(&mut self, request: CameraRequest) {
        self.request = Some(request);
    }

    /// Returns what the camera is following.
    pub fn target(&self) -> Option<FollowTarget> {
        self.follow.target
    }

    /// Stops following, or else starts to follow the player's entity or the camera's space.
    pub fn toggle_follow(&mut self) {
        if self.follow.target.take().is_none() {
            let entity = self.player_entity.map(FollowTarget::Entity);
            self.request(CameraRequest::Follow(entity.unwrap_or(FollowTarget::Space(self.viewpoint.location.space))));
        }
    }

    /// Asks the simulation to look up a requested entity by name, since packets carry no entity names.
    pub fn resolve_named_request<B: Backend>(&mut self, scene: &InterpolatedScene<B>, client: &PlayerClient) {
        let reply = &client.status.entity;
        if self
            .pending_query
            .take_if(|before| before.as_ref().map(Arc::as_ptr) != reply.as_ref().map(Arc::as_ptr))
            .is_some()
        {
            self.request = reply.clone().map(CameraRequest::Entity);
        }
        if let Some(CameraRequest::Named(name)) = &self.request
            && !scene.spaces.iter().any(|space| space.name() == name)
            && client.status.generation > 0
            && client.session.post(Query::Get { entity: name.as_str().into() })
        {
            (self.request, self.pending_query) = (None, Some(reply.clone()));
        }
    }

    /// Returns to the camera that the world suggests.
    pub fn reset(&mut self) {
        *self = Self { viewpoint: self.viewpoint, ..Self::default() };
    }

    pub fn update<B: Backend>(
        &mut self,
        scene: &InterpolatedScene<B>,
        player: PlayerId,
        input: &InputState,
        seconds: f64,
    ) {
        let (tick, before) = (&scene.snapshot.tick, self.viewpoint);
        self.player_entity = tick.camera_for(player).map(|camera| camera.follows).filter(|&id| id != EntityId::NONE);
        let has_jumped = self.request.take().is_some_and(|request| self.apply_request(request, scene));
        let had_camera = (self.driven || self.fly_camera.is_some()) && !has_jumped;
        if let Some(viewpoint) = scene.driven_viewpoint(player).filter(|_| !self.is_free) {
            (self.viewpoint, self.fly_camera, self.driven) = (viewpoint, None, true);
        } else {
            let start = if self.driven { before } else { tick.viewpoint_for(player) };
            let camera = self.fly_camera.get_or_insert_with(|| FlyCamera::new(start));
            camera.viewpoint = self.follow.apply(scene, camera.viewpoint.with_cell_size(tick.cell_size));
            camera.orient(scene.spaces, seconds);
            camera.fly(input, seconds);
            self.viewpoint = camera.viewpoint;
        }

        let displacement = before
            .location
            .offset_to(&self.viewpoint.location, tick.cell_size)
            .filter(|_| had_camera && !scene.is_camera_cut(player));
        let blend = (seconds / VELOCITY_SECONDS).min(1.0);
        self.velocity =
            self.velocity * (1.0 - blend) + displacement.unwrap_or_default() / seconds.max(VELOCITY_SECONDS);
        if self.velocity.length() < 1e-4 {
            self.velocity = DVec3::ZERO;
        }
    }

    /// Carries out a request, and returns whether the camera has jumped.
    fn apply_request<B: Backend>(&mut self, request: CameraRequest, scene: &InterpolatedScene<B>) -> bool {
        let (spaces, base_view) = (scene.spaces, self.viewpoint.with_cell_size(scene.snapshot.tick.cell_size));
        let named = |name: &str| spaces.iter().find(|space| space.name() == name).map(|space| space.id);
        let (view, target) = match request {
            CameraRequest::Follow(target) => {
                (self.is_free, self.follow) = (true, CameraFollow::new(target));
                return false;
            }
            CameraRequest::Entity(entity) => {
                let reported = named(&entity.space).map(|space| Location { space, ..Location::default() });
                let reported = reported
                    .map(|origin| (origin.translated(entity.position, base_view.cell_size), DEFAULT_ENTITY_RADIUS));
                let found =
                    scene.find_entity(entity.id).map(|(location, radius)| (location, radius.into())).or(reported);
                (
                    found.map(|(location, radius)| view_of_entity(spaces, location, radius, base_view)),
                    Some(FollowTarget::Entity(entity.id)),
                )
            }
            CameraRequest::Named(name) => {
                let Some(id) = named(&name) else {
                    self.request = Some(CameraRequest::Named(name));
                    return false;
                };
                (view_of_space(scene, id, base_view), None)
            }
            CameraRequest::NextSpace(steps) => (
                space_after(spaces, base_view.location.space, steps).and_then(|id| view_of_space(scene, id, base_view)),
                None,
            ),
        };
        let Some(view) = view else { return false };
        (self.is_free, self.velocity) = (true, DVec3::ZERO);
        (self.fly_camera, self.follow) =
            (Some(FlyCamera::new(view)), target.map(CameraFollow::new).unwrap_or_default());
        true
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::{Cell, SpaceId};
    use farfield_shm::kit::scene::LoadMode;
    use farfield_shm::wire::{BlobId, Space};
    use glam::DQuat;

    use super::*;
    use crate::tests::fixtures::{TestEntity, TestPacket, entity, eye};
    use crate::tests::mock_renderer::MockRenderer;

    /// Returns a packet with a moon, a base on it, and a ship that has its own space until tick 2.
    fn packet_at(mock: &MockRenderer, tick: u64) -> TestPacket {
        let at = |id, parent, offset| Space { id: SpaceId(id), parent: SpaceId(parent), offset, ..Space::default() };
        let space_rotation = DQuat::from_rotation_y(1.0);
        let moon = Space { planet_radius: 1e3, radius: 1e4, cell: Cell([1 << 50, 0, 0]), ..at(1, 0, DVec3::ZERO) };
        let base = Space { radius: 200.0, ..at(2, 1, DVec3::X * 1e3) };
        let hold = Space { rotation: space_rotation.to_array(), ..at(3, 1, DVec3::Y * 5e3) };
        let mut spaces = vec![Space::default(), moon.named("moon"), base.named("base"), hold.named("")];
        let (space, position) = if tick < 2 { (3, DVec3::ZERO) } else { (1, DVec3::Y * 5e3) };
        spaces.truncate(if tick < 2 { 4 } else { 3 });
        let ship = entity(7, mock.store.cube(), position + DVec3::Y * 300.0 * tick as f64);
        let mut packet = TestPacket::new(tick, BlobId::NONE, &[TestEntity { space: SpaceId(space), ..ship }]);
        packet.info.timeline = tick;
        TestPacket { spaces, ..packet }
    }

    /// Updates the camera at a tick, and returns its position and forward vector in the moon's space.
    fn step(camera: &mut CameraController, mock: &mut MockRenderer, tick: u64) -> [DVec3; 2] {
        mock.receive(&packet_at(mock, tick), eye(DVec3::ZERO, 0.0, 0.0), 0.0).unwrap();
        let scene = mock.playback.as_mut().unwrap().scene_at(0.0);
        camera.update(&scene, PlayerId::EVERYONE, &InputState::default(), 0.0);
        let view = camera.viewpoint.in_space(scene.spaces.tree(), SpaceId(1)).unwrap();
        [view.location.position(view.cell_size), view.rotation * DVec3::NEG_Z]
    }

    #[test]
    fn it_tours_the_named_spaces_and_faces_each() {
        let (mut camera, mut mock) = (CameraController::default(), MockRenderer::new(LoadMode::Complete));
        for (request, space, centre, distance) in [
            (CameraRequest::NextSpace(1), 1, DVec3::ZERO, 3e3),
            (CameraRequest::NextSpace(1), 2, DVec3::X * 1e3, 120.0),
            (CameraRequest::Named("moon".into()), 1, DVec3::ZERO, 3e3),
        ] {
            camera.request(request);
            let [position, forward] = step(&mut camera, &mut mock, 0);
            assert_eq!(camera.viewpoint.location.space, SpaceId(space));
            assert!((position + forward * distance).distance(centre) < 1e-6, "{position} {forward}");
        }
    }

    #[test]
    fn it_keeps_its_place_beside_an_entity_whose_space_comes_to_an_end() {
        let (mut camera, mut mock) = (CameraController::default(), MockRenderer::new(LoadMode::Complete));
        camera.request(CameraRequest::Named("base".into()));
        let [start, forward] = step(&mut camera, &mut mock, 0);
        camera.request(CameraRequest::Follow(FollowTarget::Entity(EntityId(7))));
        for tick in 0..4 {
            let [position, now] = step(&mut camera, &mut mock, tick);
            assert!(position.distance(start + DVec3::Y * 300.0 * tick as f64) < 1e-3, "{position} at {tick}");
            assert!(now.distance(forward) < 1e-9);
        }
    }
}
