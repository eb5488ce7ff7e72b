//! String pulling: the funnel algorithm turns a corridor of polygons into straight segments.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::a_star::Corridor;
use super::stitched_tiles::{MeshPoint, PolygonRef, Portal, SearchMesh};
use crate::state::Halt;
use crate::systems::navigation::geometry_2d;

/// Times that a corridor is laid again, if each makes the path shorter.
const MAX_SMOOTHING_PASSES: usize = 4;
/// Square metres of [`geometry_2d::turn`] that are put down to rounding, so that a post that is only
/// grazed makes no corner.
const STRAIGHT: f64 = 1e-9;

/// A part of a path that is straight as seen from above.
pub(super) struct Segment {
    pub from: MeshPoint,
    pub to: MeshPoint,
    pub portals: Vec<Portal>,
}

/// The shortest way through a corridor may bend at corners that are only the corridor's, such as
/// where four tiles meet in the open. So the corridor is laid again along short cuts, and pulled again.
pub(super) fn segments(mesh: &mut SearchMesh<'_>, start: DVec3, corridor: &Corridor) -> Result<Vec<Segment>, Halt> {
    let start = MeshPoint { face: corridor.first, point: start };
    let length = |segments: &[Segment]| {
        segments.iter().map(|segment| geometry_2d::distance(segment.from.point, segment.to.point)).sum::<f64>()
    };
    let mut segments = string_pull(start, &corridor.portals, corridor.end);
    for _ in 0..MAX_SMOOTHING_PASSES {
        let shorter = string_pull(start, &without_loops(start.face, cut_corners(mesh, &segments)?), corridor.end);
        if length(&shorter) > length(&segments) - geometry_2d::TOUCH {
            break;
        }
        segments = shorter;
    }
    Ok(segments)
}

/// The shortest way through the portals. It has at least one segment.
fn string_pull(mut from: MeshPoint, mut portals: &[Portal], end: DVec3) -> Vec<Segment> {
    let mut segments = Vec::new();
    loop {
        let corner = next_corner(from.point, portals, end);
        let (point, count) = corner.unwrap_or((end, portals.len()));
        let (passed, rest) = portals.split_at(count);
        let to = MeshPoint { face: passed.last().map_or(from.face, |portal| portal.into), point };
        segments.push(Segment { from, to, portals: passed.to_vec() });
        if corner.is_none() {
            return segments;
        }
        (from, portals) = (to, rest);
    }
}

/// The portals of a way that always heads for the farthest point of the segments that it can walk straight to.
fn cut_corners(mesh: &mut SearchMesh<'_>, segments: &[Segment]) -> Result<Vec<Portal>, Halt> {
    let (mut done, mut anchor, mut ahead) = (Vec::new(), segments[0].from, segments[0].portals.clone());
    for segment in &segments[1..] {
        if let Some(portals) = mesh.line_of_sight(anchor, segment.to)? {
            ahead = portals;
            continue;
        }
        // A binary search for the last of the segment's portals that is in sight.
        let (mut seen, mut hidden, mut farthest) = (0, segment.portals.len() + 1, segment.from);
        while hidden - seen > 1 {
            let count = seen.midpoint(hidden);
            let Portal { ends, into } = segment.portals[count - 1];
            let point_on_mesh = MeshPoint {
                face: into,
                point: geometry_2d::best_way_through(ends, segment.from.point, segment.to.point),
            };
            match mesh.line_of_sight(anchor, point_on_mesh)? {
                Some(portals) => (seen, farthest, ahead) = (count, point_on_mesh, portals),
                None => hidden = count,
            }
        }
        done.append(&mut ahead);
        (anchor, ahead) = (farthest, segment.portals[seen..].to_vec());
    }
    done.append(&mut ahead);
    Ok(done)
}

/// Leaves out every part of a corridor that comes back to the face that it left.
fn without_loops(first: PolygonRef, portals: Vec<Portal>) -> Vec<Portal> {
    let last_entries: FxHashMap<_, _> = portals.iter().zip(1..).map(|(portal, count)| (portal.into, count)).collect();
    let leaving = |face| portals.get(last_entries.get(&face).copied().unwrap_or(0)).copied();
    std::iter::successors(leaving(first), |portal| leaving(portal.into)).collect()
}

/// The first portal end that the shortest way to `end` bends around, and how many portals it has passed
/// by then, that one included.
fn next_corner(apex: DVec3, portals: &[Portal], end: DVec3) -> Option<(DVec3, usize)> {
    // A portal that the apex stands in hides nothing, and has no left or right.
    let openings =
        portals.iter().map(|portal| portal.ends).zip(1..).skip_while(|&(ends, _)| geometry_2d::lies_on(ends, apex));
    let mut openings = openings.chain([([end; 2], portals.len() + 1)]);
    let (mut left, mut right) = openings.next().map(|([left, right], count)| ((left, count), (right, count)))?;
    for ([next_left, next_right], count) in openings {
        if geometry_2d::turn(apex, left.0, next_right) > STRAIGHT && geometry_2d::turn(apex, right.0, next_right) >= 0.0
        {
            return Some(left);
        }
        if geometry_2d::turn(apex, right.0, next_left) < -STRAIGHT && geometry_2d::turn(apex, left.0, next_left) <= 0.0
        {
            return Some(right);
        }
        if geometry_2d::turn(apex, right.0, next_right) >= 0.0 {
            right = (next_right, count);
        }
        if geometry_2d::turn(apex, left.0, next_left) <= 0.0 {
            left = (next_left, count);
        }
    }
    None
}
