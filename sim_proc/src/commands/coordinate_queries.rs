//! Answers the `spaces` and `convert` queries. Replies mention only named spaces.

use std::collections::BTreeMap;

use farfield_shm::coords::{GridPosition, SpaceId};
use farfield_shm::wire::SpaceMotion;
use farfield_shm::wire::control::{ErrorCode, Refusal, SpaceState};
use glam::DVec3;
use serde_json::{Value, json};

use crate::world::{SpaceView, World};

/// Returns the state of each named space below the root.
pub fn space_states(world: &World) -> BTreeMap<String, SpaceState> {
    let state = |space: SpaceView<'_>| {
        let (parent, size) = (space.parent()?, world.settings().cell_size);
        let placement = world.globals.spaces.placed_in_declared(parent, space.placement());
        let origin = placement.origin.moved(DVec3::ZERO, size).unwrap_or(placement.origin);
        let motion = match space.motion() {
            SpaceMotion::ORBIT => "orbit",
            SpaceMotion::GRAVITY => "gravity",
            SpaceMotion::RIDE => "ride",
            _ => "fixed",
        };
        let state = SpaceState {
            parent: world.reported_name(parent).into(),
            position: origin.metres(size),
            cell: origin.cell,
            offset: origin.offset,
            rotation: placement.rotation,
            velocity: placement.velocity,
            spin: placement.spin,
            motion: motion.into(),
            radius: space.radius(),
            gm: space.gm(),
            ..SpaceState::default()
        };
        Some((space.name()?.to_owned(), state))
    };
    world.spaces().filter_map(state).collect()
}

/// Converts a position, a velocity at that position and a direction from one space to another.
pub fn convert(
    world: &World,
    [from, to]: [SpaceId; 2],
    position: GridPosition,
    velocity: DVec3,
    direction: Option<DVec3>,
) -> Result<Value, Refusal> {
    let tree = world.space_tree();
    let found = tree.locate(position, from, to).zip(tree.relate_cells((from, position.cell), (to, Default::default())));
    let out_of_range =
        || format!("that position is beyond the grid of `{}`; convert it to a nearer space", world.reported_name(to));
    let (there, relation) = found.ok_or_else(|| Refusal::new(ErrorCode::Invalid, out_of_range()))?;
    Ok(json!({
        "position": there.metres(tree.cell_size()),
        "cell": there.cell,
        "offset": there.offset,
        "velocity": relation.velocity_at(position.offset, velocity),
        "direction": direction.map(|direction| relation.direction(direction)),
    }))
}
