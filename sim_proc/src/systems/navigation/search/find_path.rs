//! Answers a path query, by running the steps of the search in order.

use glam::DVec3;

use super::stitched_tiles::SearchMesh;
use super::{a_star, funnel, path_heights};
use crate::state::{Halt, Shortfall};
use crate::systems::navigation::geometry_2d;
use crate::systems::navigation::navmesh::Grid;
use crate::systems::navigation::{Navigator, Path, PathQuery};

/// The most radians by which up may turn along a path that is searched on one level grid.
const MAX_BEND: f64 = 0.25;

impl Navigator<'_> {
    /// Answers a valid query. A path that goes far round a small planet is searched in legs, each toward the goal.
    pub fn search(&mut self, query: &PathQuery) -> Result<Path, Halt> {
        let (mut rest, mut points) = (*query, Vec::new());
        while let Some(waypoint) = self.waypoint(&rest) {
            let span = rest.from.distance(waypoint);
            let leg = if rest.from.distance(rest.to) > rest.max_length {
                Path { points: Vec::new(), shortfall: Some(Shortfall::TooFar) }
            } else {
                self.search_leg(&PathQuery { to: waypoint, ..rest }, Some(span / 2.0))?
            };
            let end = leg.points.last().copied().filter(|end| end.distance(waypoint) < 0.75 * span);
            rest.max_length -= leg.length();
            points.truncate(points.len().saturating_sub(usize::from(!leg.points.is_empty())));
            points.extend(leg.points);
            let Some(end) = end else {
                let shortfall =
                    leg.shortfall.filter(|&it| it != Shortfall::GoalOffMesh).or(Some(Shortfall::Unreachable));
                return Ok(Path { points, shortfall });
            };
            rest.from = end;
        }
        let last = self.search_leg(&rest, None)?;
        points.truncate(points.len().saturating_sub(usize::from(!last.points.is_empty())));
        points.extend(last.points);
        Ok(Path { points, ..last })
    }

    /// The place on the ground that the next leg should head for, unless the goal is near enough.
    fn waypoint(&self, &PathQuery { space, from, to, .. }: &PathQuery) -> Option<DVec3> {
        let [up, there] = [from, to].map(|end| self.up_at(space, end));
        let aside =
            (up.distance(there) > MAX_BEND).then(|| there.reject_from(up).normalize_or(up.any_orthonormal_vector()))?;
        let point = (up + aside * (0.6 * MAX_BEND)).normalize() * from.length();
        Some(self.frozen.procgen(space).landscape().and_then(|land| land.ground_under(point)).unwrap_or(point))
    }

    /// Searches on one grid. The goal may be moved by `goal_snap`, in place of the query's own snap.
    fn search_leg(&mut self, query: &PathQuery, goal_snap: Option<f64>) -> Result<Path, Halt> {
        let nowhere = |shortfall| Ok(Path { points: Vec::new(), shortfall: Some(shortfall) });
        let grid = Grid::of(query.agent, self.up_at(query.space, query.from.midpoint(query.to)));
        let ends = [query.from, query.to].map(|end| grid.axes.inverse() * end);
        let place = grid.tile_of(ends[0]);
        let origin = grid.origin(place);
        let [from, to] = ends.map(|end| grid.relative(end, origin));
        if from.distance(to) > query.max_length || !grid.holds_height(to.y) {
            return nowhere(Shortfall::TooFar);
        }
        let mut mesh = SearchMesh::new(self.reborrow(), query.space, grid, place);
        let snap = query.snap.unwrap_or(2.0 * query.agent.height);
        let Some(start) = mesh.locate(from, snap.min(grid.side))? else { return nowhere(Shortfall::StartOffMesh) };
        let goal_snap = goal_snap.unwrap_or(snap).min(grid.side);
        let Some(goal) = mesh.locate(to, goal_snap)? else { return nowhere(Shortfall::GoalOffMesh) };
        let corridor = a_star::find(&mut mesh, start, goal, query.max_length)?;
        let segments = funnel::segments(&mut mesh, start.point, &corridor)?;
        // An end that didn't have to move is given back as it came, and not as it was rounded.
        let to_space = |point: DVec3| {
            let given = [from, to]
                .into_iter()
                .zip(ends)
                .find(|&(end, _)| geometry_2d::distance(end, point) <= geometry_2d::TOUCH);
            grid.axes * given.map_or(origin + point, |(_, given)| given.with_y(origin.y + point.y))
        };
        let points = path_heights::follow_ground(&mesh, &segments).into_iter().map(to_space).collect();
        Ok(Path { points, shortfall: corridor.shortfall })
    }
}
