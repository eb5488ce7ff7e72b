//! Answers a path query, by running the steps of the search in order.

use glam::DVec3;

use super::stitched_tiles::SearchMesh;
use super::{a_star, funnel, path_heights};
use crate::state::{Halt, Shortfall};
use crate::systems::navigation::geometry_2d;
use crate::systems::navigation::navmesh::Grid;
use crate::systems::navigation::{Navigator, Path, PathQuery};

impl Navigator<'_> {
    /// Answers a valid query.
    pub fn search(&mut self, query: &PathQuery) -> Result<Path, Halt> {
        let nowhere = |shortfall| Ok(Path { points: Vec::new(), shortfall: Some(shortfall) });
        let grid = Grid::of(query.agent);
        let place = grid.tile_of(query.from);
        let origin = grid.origin(place);
        let [from, to] = [query.from, query.to].map(|end| grid.relative(end, origin));
        if from.distance(to) > query.max_length || !grid.holds_height(to.y) {
            return nowhere(Shortfall::TooFar);
        }

        let mut mesh = SearchMesh::new(self.reborrow(), query.space, grid, place);
        let snap = query.snap.unwrap_or(2.0 * query.agent.height).min(grid.side);
        let Some(start) = mesh.locate(from, snap)? else { return nowhere(Shortfall::StartOffMesh) };
        let Some(goal) = mesh.locate(to, snap)? else { return nowhere(Shortfall::GoalOffMesh) };
        let corridor = a_star::find(&mut mesh, start, goal, query.max_length)?;
        let segments = funnel::segments(&mut mesh, start.point, &corridor)?;

        // An end that didn't have to move is given back as it came, and not as it was rounded.
        let to_space = |point: DVec3| {
            let ends = [(from, query.from), (to, query.to)];
            let given = ends.into_iter().find(|&(end, _)| geometry_2d::distance(end, point) <= geometry_2d::TOUCH);
            given.map_or(origin + point, |(_, given)| given.with_y(origin.y + point.y))
        };
        let points = path_heights::follow_ground(&mesh, &segments).into_iter().map(to_space).collect();
        Ok(Path { points, shortfall: corridor.shortfall })
    }
}
