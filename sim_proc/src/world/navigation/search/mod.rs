//! The search for a path: polygons by A*, corners by a funnel, and then heights.
//!
//! All of it works in metres from the origin of the start's tile, and breaks every tie by the order
//! in which things were found.

mod corridor;
mod funnel;
mod heights;
mod mesh;

use glam::DVec3;

use self::mesh::Mesh;
use super::tiles::Grid;
use super::{Path, PathQuery, Shortfall, plane};
use crate::world::{Halt, World};

impl World {
    /// Answers a valid query.
    pub(super) fn search(&mut self, query: &PathQuery) -> Result<Path, Halt> {
        let nowhere = |shortfall| Ok(Path { points: Vec::new(), shortfall: Some(shortfall) });
        let grid = Grid::of(query.agent);
        let place = grid.place_of(query.from);
        let origin = grid.origin(place);
        let [from, to] = [query.from, query.to].map(|end| grid.relative(end, origin));
        if from.distance(to) > query.max_length || !grid.holds_height(to.y) {
            return nowhere(Shortfall::TooFar);
        }

        let mut mesh = Mesh::new(self, query.space, grid, place);
        let snap = query.snap.unwrap_or(2.0 * query.agent.height).min(grid.side);
        let Some(start) = mesh.locate(from, snap)? else { return nowhere(Shortfall::StartOffMesh) };
        let Some(goal) = mesh.locate(to, snap)? else { return nowhere(Shortfall::GoalOffMesh) };
        let corridor = corridor::find(&mut mesh, start, goal, query.max_length)?;
        let legs = funnel::legs(&mut mesh, start.point, &corridor)?;

        // An end that didn't have to move is given back as it came, and not as it was rounded.
        let to_space = |point: DVec3| {
            let ends = [(from, query.from), (to, query.to)];
            let given = ends.into_iter().find(|&(end, _)| plane::distance(end, point) <= plane::TOUCH);
            given.map_or(origin + point, |(_, given)| given.with_y(origin.y + point.y))
        };
        let points = heights::drape(&mesh, &legs).into_iter().map(to_space).collect();
        Ok(Path { points, shortfall: corridor.shortfall })
    }
}
