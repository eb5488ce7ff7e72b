//! Spaces that are attached to an entity, their hull, as a ship's interior is. Scenes call this `ride`.
//!
//! Dynamic bodies aboard a dynamic hull are solved with it, in its [frame](super::frames). All else that is inside
//! feels the hull's thrust in the tick in which it acts. What can't be known until the hull has stepped, such as a
//! collision, it feels in the next tick.

use std::sync::Arc;

use farfield_shm::coords::{CellSize, GridPosition, Placement, SpaceId, turn};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::frames;
use crate::content::Body;
use crate::state::{Attachment, Entities, LiveEntity, MotionSource, Spaces, Trajectory, WorldError};

/// An acceleration, in m/s² or rad/s², below which it is taken to be rounding error.
const NOISE: f64 = 1e-6;
/// The change in the acceleration felt inside, in m/s², that wakes the bodies asleep there.
const WAKE_THRESHOLD: f64 = 0.02;

/// Metres from an interior within which a body may rest on it.
const TOUCHING: f64 = 0.05;

/// Gives the spaces attached to `hulls` the parent that those are about to be moved to. It does so for all, or for
/// none.
pub(crate) fn reparent_all(
    spaces: &mut Arc<Spaces>,
    mut hulls: impl Iterator<Item = EntityId> + Clone,
    from: SpaceId,
    to: SpaceId,
) -> Result<(), WorldError> {
    if let Err(refusal) = hulls.clone().try_for_each(|hull| reparent(spaces, hull, to)) {
        hulls.try_for_each(|hull| reparent(spaces, hull, from))?;
        return Err(refusal);
    }
    Ok(())
}

fn reparent(spaces: &mut Arc<Spaces>, hull: EntityId, to: SpaceId) -> Result<(), WorldError> {
    let Some(space) = spaces.attached_to(hull).filter(|&space| spaces[space].parent != to) else { return Ok(()) };
    let is_outside = spaces.lineage(to).all(|ancestor| ancestor != space);
    WorldError::unless(is_outside, "an entity can't be put inside the space that rides it")?;
    Ok(Arc::make_mut(spaces).reparent(space, to)?)
}

/// Moves the space attached to `hull`, if there is one, to where the hull has been put. Nothing inside feels this.
pub(crate) fn move_to_hull(spaces: &mut Arc<Spaces>, entities: &Entities, hull: EntityId, is_jump: bool) {
    let Some(space) = spaces.attached_to(hull) else { return };
    let Some(placement) = placement_of(entities, hull, spaces.cell_size()) else { return };
    Arc::make_mut(spaces).edit(space, |node| {
        (node.placement, node.discontinuity) = (placement, node.discontinuity.wrapping_add(is_jump.into()));
    });
}

/// Wakes the bodies beside the space attached to `hull`, if there is one, as that comes or goes at a jump.
pub(crate) fn wake_around(spaces: &Spaces, entities: &mut Entities, hull: EntityId) {
    if let Some(entity) = entities.get(hull).filter(|_| spaces.attached_to(hull).is_some()) {
        entities.wake_all_in(entity.space, frames::extent_with_interior(spaces, entity).grown(TOUCHING));
    }
}

/// Lets the space attached to `hull`, if there is one, go on in free fall. Uniform gravity doesn't move a space, so
/// its bodies feel that from then on.
pub(crate) fn detach(spaces: &mut Arc<Spaces>, hull: EntityId) {
    let Some(space) = spaces.attached_to(hull) else { return };
    // An automatic space may be removed at any time, so it can't stay the parent.
    let (parent, host) = (spaces[space].parent, spaces.declared(spaces[space].parent));
    let start = spaces.placed_in_declared(parent, spaces[space].placement);
    let gravity = start.rotation.inverse() * spaces[host].config.gravity;
    let (fall, spaces) = (spaces.fall(host, start), Arc::make_mut(spaces));
    spaces.reparent(space, host).expect("moving up makes no cycle, and nests no deeper");
    spaces.edit(space, |node| {
        (node.trajectory, node.placement, node.primary) = (Trajectory::Kepler(fall), start, (host, fall.gm));
        if node.config.feels_acceleration {
            Arc::make_mut(&mut node.config).gravity += gravity;
        }
    });
}

/// Works out the acceleration that each attached space will feel in the coming step.
pub(crate) fn predict(spaces: &mut Arc<Spaces>, entities: &mut Entities, seconds: f64) {
    for space in Vec::from_iter(spaces.hulls().filter_map(|hull| spaces.attached_to(hull))) {
        let before = spaces[space].placement;
        update(spaces, entities, space, |_, attachment, now| {
            let (to_own, unpredicted) = (rotation_halfway(now, seconds).inverse(), attachment.unpredicted);
            let thrust = thrust_of(entities, attachment.hull) + (now.velocity - before.velocity) / seconds;
            let felt = [to_own * thrust + unpredicted[0], to_own * (now.spin - before.spin) / seconds + unpredicted[1]];
            attachment.felt = felt.map(|part| if part.length() < NOISE { DVec3::ZERO } else { part });
        });
        keep_cargo_velocities(spaces, entities, space, before);
        wake_inside(spaces, entities, space);
    }
}

/// Moves a space with its hull, if it has one, and records the acceleration that [`predict`] didn't foresee.
pub(crate) fn follow_hull(spaces: &mut Arc<Spaces>, entities: &Entities, space: SpaceId, seconds: f64) {
    let before = spaces[space].placement;
    update(spaces, entities, space, |spaces, attachment, now| {
        let Some(hull) = entities.get(attachment.hull).filter(|hull| hull.components.orbit.is_none()) else {
            attachment.unpredicted = [DVec3::ZERO; 2];
            return;
        };
        let (start, thrust) = (before.origin.metres(spaces.cell_size()), thrust_of(entities, hull.id));
        let [_, predicted] = spaces.field(hull.space).gains(start, before.velocity, thrust, seconds);
        let residuals = [now.velocity - before.velocity - predicted, now.spin - before.spin];
        attachment.unpredicted =
            residuals.map(|residual| rotation_halfway(&before, seconds).inverse() * residual / seconds);
    });
}

/// Gives a space the velocities that its hull has just been given. Its characters don't feel that.
pub(crate) fn take_hull_velocity(spaces: &mut Arc<Spaces>, entities: &mut Entities, space: SpaceId) {
    let before = spaces[space].placement;
    update(spaces, entities, space, |_, _, _| {});
    keep_cargo_velocities(spaces, entities, space, before);
}

/// Moves an attached space to its hull. `change` changes its attachment, given where the space now is.
fn update(
    spaces: &mut Arc<Spaces>,
    entities: &Entities,
    space: SpaceId,
    change: impl FnOnce(&Spaces, &mut Attachment, &Placement),
) {
    let Trajectory::Attached(mut attachment) = spaces[space].trajectory else { return };
    let Some(now) = placement_of(entities, attachment.hull, spaces.cell_size()) else { return };
    change(spaces, &mut attachment, &now);
    Arc::make_mut(spaces)
        .edit(space, |node| (node.trajectory, node.placement) = (Trajectory::Attached(attachment), now));
}

/// The dynamic bodies aboard a coupled hull keep their velocities in its frame when it is given another. So in their own
/// space, which had the velocities of `before`, theirs change.
fn keep_cargo_velocities(spaces: &Spaces, entities: &mut Entities, space: SpaceId, before: Placement) {
    let now = spaces[space].placement;
    let [velocity, spin] =
        [before.velocity - now.velocity, before.spin - now.spin].map(|it| now.rotation.inverse() * it);
    if [velocity, spin] == [DVec3::ZERO; 2] || frames::coupled_hull(spaces, entities, space).is_none() {
        return;
    }
    for id in entities.in_space(space) {
        let Some(live) = entities.live_entity(id).filter(|live| live.entity.is_dynamic()) else { continue };
        let mut motion = live.entity.motion;
        (motion.velocity, motion.spin) = (motion.velocity + velocity + spin.cross(live.centre()), motion.spin + spin);
        entities.set_motion(id, &motion, false, MotionSource::Solver);
    }
}

/// Where an entity's origin is and how that point moves, which is the placement of a space attached to it.
fn placement_of(entities: &Entities, id: EntityId, cell_size: CellSize) -> Option<Placement> {
    let live = entities.live_entity(id)?;
    let motion = live.entity.motion;
    Some(Placement {
        origin: GridPosition::default().moved(motion.pose.position, cell_size)?,
        rotation: motion.pose.rotation,
        velocity: motion.velocity + motion.spin.cross(motion.pose.position - live.centre()),
        spin: motion.spin,
    })
}

/// What the solver will add to a dynamic body's acceleration. Any other kind of body has had its thrust applied
/// already.
fn thrust_of(entities: &Entities, id: EntityId) -> DVec3 {
    let dynamic = entities.live_entity(id).filter(|live| live.entity.kind.blueprint.body == Body::Dynamic);
    dynamic.map_or(DVec3::ZERO, LiveEntity::thrust)
}

/// Wakes every body in an attached space, if the acceleration there has changed since they were last woken.
fn wake_inside(spaces: &mut Arc<Spaces>, entities: &mut Entities, space: SpaceId) {
    let (field, node) = (spaces.field(space), &spaces[space]);
    let Trajectory::Attached(mut attachment) = node.trajectory else { return };
    let felt = DVec3::AXES.map(|axis| field.pull(axis * node.config.radius, DVec3::ZERO) - field.gravity);
    if felt.iter().zip(attachment.at_last_wake).all(|(now, then)| now.distance(then) < WAKE_THRESHOLD) {
        return;
    }
    attachment.at_last_wake = felt;
    Arc::make_mut(spaces).edit(space, |node| node.trajectory = Trajectory::Attached(attachment));
    for id in entities.in_space(space) {
        entities.edit(id, |entity| entity.asleep = false);
    }
}

fn rotation_halfway(start: &Placement, seconds: f64) -> DQuat {
    turn(start.spin * (seconds / 2.0)) * start.rotation
}
