//! Keeps the free camera with an entity or a space as it moves.

use farfield_shm::coords::SpaceId;
use farfield_shm::kit::scene::{Backend, InterpolatedScene, Location, Viewpoint};
use farfield_shm::wire::{EntityId, SpaceMotion, Spaces};
use glam::DQuat;

/// The camera leaves a space at this multiple of the radius at which it enters.
const EXIT_HYSTERESIS: f64 = 1.05;

/// What the free camera follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FollowTarget {
    Entity(EntityId),
    Space(SpaceId),
}

/// Moves a camera with its target. With no target, it keeps the camera in whichever space contains it.
#[derive(Clone, Copy, Debug, Default)]
pub struct CameraFollow {
    pub target: Option<FollowTarget>,
    /// The target's last location, and the rotation of its space in the root at that time.
    last_target_pose: Option<(Location, DQuat)>,
    /// The last viewpoint in a named space, for when an unnamed space is removed while the camera is in it.
    fallback: Option<Viewpoint>,
}

impl CameraFollow {
    pub fn new(target: FollowTarget) -> Self {
        Self { target: Some(target), ..Self::default() }
    }

    pub fn apply<B: Backend>(&mut self, scene: &InterpolatedScene<B>, view: Viewpoint) -> Viewpoint {
        let (spaces, tree) = (scene.spaces, scene.spaces.tree());
        let followed = match self.target {
            Some(FollowTarget::Entity(id)) => {
                scene.find_entity(id).and_then(|(location, _)| self.follow_entity(location, spaces, view))
            }
            Some(FollowTarget::Space(id)) => view.in_space(tree, id),
            None => view.in_space(tree, containing_space(view, spaces)),
        };
        let has_valid_space = |view: &Viewpoint| tree.depth(view.location.space).is_some();
        let in_root = Viewpoint { location: Location { space: SpaceId::ROOT, ..view.location }, ..view };
        let view = followed.into_iter().chain([view]).chain(self.fallback).find(has_valid_space).unwrap_or(in_root);
        let is_unnamed = |id| spaces.get(id).is_some_and(|space| space.motion == SpaceMotion::FREE);
        let mut ancestors = std::iter::successors(Some(view.location.space), |&id| tree.parent(id));
        self.fallback = ancestors.find(|&id| !is_unnamed(id)).and_then(|id| view.in_space(tree, id));
        view
    }

    fn follow_entity(&mut self, location: Location, spaces: &Spaces, view: Viewpoint) -> Option<Viewpoint> {
        let space_rotation = spaces.tree().relate(location.space, SpaceId::ROOT)?.rotation;
        let before = self.last_target_pose.replace((location, space_rotation));
        let Some((offset, previous_rotation)) = before.and_then(|(previous, space_rotation)| {
            Some((previous.offset_to(&view.location, view.cell_size)?, space_rotation))
        }) else {
            return view.in_space(spaces.tree(), location.space);
        };
        let change = if location.space == view.location.space {
            DQuat::IDENTITY
        } else {
            space_rotation.inverse() * previous_rotation
        };
        if before.is_some_and(|(previous, _)| previous == location) {
            return Some(view);
        }
        Some(Viewpoint {
            location: location.translated(change * offset, view.cell_size),
            rotation: change * view.rotation,
            ..view
        })
    }
}

/// Returns the space that a camera belongs in: its own, unless it has left that space's bounds or entered a
/// child's.
fn containing_space(view: Viewpoint, spaces: &Spaces) -> SpaceId {
    let own = view.location.space;
    let distance = |id| {
        view.location.in_space(spaces.tree(), id).map_or(f64::INFINITY, |(it, _)| it.position(view.cell_size).length())
    };
    if let Some(left) = spaces.get(own).filter(|space| distance(own) > EXIT_HYSTERESIS * space.radius) {
        return left.parent;
    }
    let mut children = spaces.iter().filter(|space| space.parent == own && space.id != own && !space.name().is_empty());
    children.find(|child| distance(child.id) < child.radius).map_or(own, |child| child.id)
}
