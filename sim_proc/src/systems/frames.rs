//! The frame that a body is simulated in, and what it passes through.
//!
//! A body's *frame* is the space whose coordinates the solver has it in. That is usually its own space. What is aboard
//! a dynamic hull is simulated in the hull's frame, so that the two push each other as any bodies do. Bodies of
//! different frames that come near each other are *lent* to one of those frames for a while.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use crate::content::Extent;
use crate::physics::{CollisionShape, Exclusions, Motion, Pose};
use crate::state::{Entities, Entity, LiveEntity, Spaces};

/// The hull of a space, if it is a dynamic body in the solver. It then carries the space's fixed colliders.
pub(crate) fn carrier<'a>(spaces: &Spaces, entities: &'a Entities, space: SpaceId) -> Option<&'a LiveEntity> {
    let hull = entities.live_entity(spaces[space].attachment()?.hull)?;
    (hull.entity.is_dynamic() && hull.entity.is_movable()).then_some(hull)
}

/// The carrier of a space, if momentum passes between it and what is aboard.
pub(crate) fn coupled_hull<'a>(spaces: &Spaces, entities: &'a Entities, space: SpaceId) -> Option<&'a LiveEntity> {
    carrier(spaces, entities, space).filter(|_| spaces[space].config.feels_acceleration)
}

/// The frame of a space's bodies, while they aren't lent.
pub(crate) fn home_frame(spaces: &Spaces, entities: &Entities, mut space: SpaceId) -> SpaceId {
    while coupled_hull(spaces, entities, space).is_some() {
        space = spaces[space].parent;
    }
    space
}

/// The nearest space around `frame` that may be lent other spaces' bodies. One that the solver moves may not, since its
/// own hull could be among them.
pub(crate) fn host_frame(spaces: &Spaces, entities: &Entities, frame: SpaceId) -> SpaceId {
    let is_moved = |&space: &SpaceId| {
        spaces[space].attachment().is_some_and(|it| entities.get(it.hull).is_some_and(Entity::is_movable))
    };
    spaces.lineage(frame).filter(is_moved).last().map_or(frame, |space| spaces[space].parent)
}

/// Whether the hull of a coasting ship lies between two spaces. What is inside it can meet nothing outside.
pub(crate) fn has_coasting_hull_between(spaces: &Spaces, entities: &Entities, a: SpaceId, b: SpaceId) -> bool {
    let mut hulls = spaces.between(a, b).filter_map(|space| entities.get(spaces[space].attachment()?.hull));
    hulls.any(|hull| hull.components.orbit.is_some())
}

/// An entity's motion in the coordinates of `frame`.
pub(crate) fn motion_in(spaces: &Spaces, live: &LiveEntity, frame: SpaceId) -> Motion {
    let Entity { space, motion, .. } = live.entity;
    if space == frame { motion } else { motion.converted(&spaces.relate(space, frame), live.centre()) }
}

/// An entity's bounding box, with what is fixed in the space that rides it.
pub(crate) fn extent_with_interior(spaces: &Spaces, entity: &Entity) -> Extent {
    let interior = spaces.attached_to(entity.id).and_then(|space| spaces[space].contents);
    interior.map_or(entity.extent(), |interior| entity.extent().union(entity.pose().place(interior.extent)))
}

/// Its bounding radius, likewise.
pub(crate) fn radius_with_interior(spaces: &Spaces, live: &LiveEntity) -> f64 {
    let interior = spaces.attached_to(live.entity.id).and_then(|space| spaces[space].contents);
    interior.map_or(live.radius, |interior| live.radius.max(interior.radius))
}

/// The same, with the solids that are attached to it.
pub(crate) fn radius_with_followers(spaces: &Spaces, entities: &Entities, live: &LiveEntity) -> f64 {
    let reaches = followers(entities, live.entity.id).into_iter().map(|(it, pose)| pose.position.length() + it.radius);
    reaches.fold(radius_with_interior(spaces, live), f64::max)
}

/// The solids that are attached to an entity at any depth, each with its pose in that entity's axes.
pub(crate) fn followers(entities: &Entities, id: EntityId) -> Vec<(&LiveEntity, Pose)> {
    let children = |parent, pose: Pose| {
        let children = entities
            .children_of(parent)
            .filter(move |&child| child != id)
            .filter_map(|child| entities.live_entity(child));
        children.filter_map(move |live| Some((live, pose.then(live.entity.components.attached.as_ref()?.local))))
    };
    let (mut all, mut next) = (Vec::from_iter(children(id, Pose::default())), 0);
    while let Some(&(live, pose)) = all.get(next) {
        all.extend(children(live.entity.id, pose));
        next += 1;
    }
    all.retain(|(live, _)| live.solid.is_some());
    all
}

/// Whether a hull is one convex shape, which is not solid to what is aboard.
pub(crate) fn is_sealed(entities: &Entities, hull: EntityId) -> bool {
    entities.live_entity(hull).and_then(|live| live.solid.as_ref()).is_some_and(CollisionShape::is_convex)
}

/// The space that rides `hull`, if its fixed solids aren't all hidden in a sealed hull.
pub(crate) fn exposed_interior(spaces: &Spaces, entities: &Entities, hull: EntityId) -> Option<SpaceId> {
    let space = spaces.attached_to(hull)?;
    let (contents, bounds) = (spaces[space].contents?.extent, entities.get(hull)?.local_extent());
    (!is_sealed(entities, hull) || bounds.union(contents) != bounds).then_some(space)
}

/// The entities that something in `space` passes through: the sealed hulls around it, and its `parent` with that one's
/// own ancestors.
pub(crate) fn ignored(
    spaces: &Spaces,
    entities: &Entities,
    space: SpaceId,
    parent: Option<EntityId>,
) -> impl Iterator<Item = EntityId> {
    let sealed = spaces.hulls_around(space).filter(|&hull| is_sealed(entities, hull));
    sealed.chain(entities.lineage(parent))
}

/// Whether either of two entities passes through the other.
pub(crate) fn pass_through(spaces: &Spaces, entities: &Entities, a: &Entity, b: &Entity) -> bool {
    [(a, b), (b, a)]
        .into_iter()
        .any(|(own, other)| ignored(spaces, entities, own.space, own.parent()).any(|id| id == other.id))
}

/// The same for the solver. What forces don't move also mustn't push the bodies that it moves with.
pub(crate) fn exclusions(
    spaces: &Spaces,
    entities: &Entities,
    space: SpaceId,
    parent: Option<EntityId>,
    is_pushed: bool,
) -> Option<Box<Exclusions>> {
    let ridden = spaces.hulls_around(space).chain(entities.lineage(parent));
    let rides = Vec::from_iter(ridden.filter(|_| !is_pushed).map(|id| id.0));
    let ignores = Vec::from_iter(ignored(spaces, entities, space, parent).map(|id| id.0));
    (!rides.is_empty() || !ignores.is_empty()).then(|| Exclusions { ignores, rides }.into())
}
