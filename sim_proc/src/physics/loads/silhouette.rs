//! Works out a body's drag from its shape, by looking at it from six sides. What is hidden behind another part adds
//! nothing.

use std::f64::consts::PI;

use glam::DVec3;

use super::drag::{DragModel, Face};
use crate::content::Extent;
use crate::physics::{CastHit, CollisionShape, Pose, Probe};

/// The rays along each side of one view.
const GRID: usize = 24;
/// The drag coefficient of a surface that is edge-on to the flow, and what one that faces it adds. A box then has 1.05,
/// and a sphere 0.47.
const COEFFICIENTS: [f64; 2] = [0.18, 0.87];
const SPHERE: f64 = 0.47;
/// The coefficient of skin friction, which alone slows the spin of something round.
const SKIN: f64 = 0.005;

impl DragModel {
    /// The drag of some shapes that move as one. Only the `visible` ones make any.
    pub fn of(visible: &[(&CollisionShape, Pose)], bounds: Extent) -> Self {
        let mut model = Self { centre: bounds.centre(), half: bounds.size() / 2.0, ..Self::default() };
        if let [(solid, pose)] = visible
            && let Some(ball) = solid.shape.as_ball()
        {
            let area = PI * ball.radius * ball.radius;
            model.spin = DVec3::splat(SKIN * area * ball.radius * ball.radius * 8.0 / 3.0);
            return model.with_area(SPHERE * area, pose.position);
        }
        for axis in (0..3).filter(|_| !visible.is_empty()) {
            for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
                let (hits, cell) = view(visible, axis, sign);
                model.faces[axis][side] = face_of(&hits, cell, axis);
                for CastHit { point, normal, .. } in
                    hits.into_iter().filter(|it| it.normal.abs().max_position() == axis)
                {
                    // At any moment half of the surface is advancing.
                    let (arm, area) = (point - model.centre, cell / normal[axis].abs());
                    let (pressure, skin) = (arm.cross(normal), DVec3::splat(arm.length_squared()) - arm * arm);
                    model.spin += (pressure * pressure * (COEFFICIENTS.iter().sum::<f64>() / 2.0) + skin * SKIN) * area;
                }
            }
        }
        model
    }
}

fn face_of(hits: &[CastHit], cell: f64, axis: usize) -> Face {
    let area_of = |hit: &CastHit| {
        let facing = hit.normal[axis] * hit.normal[axis];
        cell * (COEFFICIENTS[0] + COEFFICIENTS[1] * facing * facing)
    };
    let area: f64 = hits.iter().map(area_of).sum();
    Face { area, centre: hits.iter().map(|hit| hit.point * (area_of(hit) / area)).sum() }
}

/// The surface that is seen from one end of an axis, and the area that each point of it stands for.
fn view(shapes: &[(&CollisionShape, Pose)], axis: usize, sign: f64) -> (Vec<CastHit>, f64) {
    let mut boxes = Vec::from_iter(shapes.iter().map(|&(solid, pose)| (pose.place(solid.bounds), solid, pose)));
    let all = boxes.iter().fold(Extent::EMPTY, |all, it| all.union(it.0));
    let (across, step, depth) = ([(axis + 1) % 3, (axis + 2) % 3], all.size() / GRID as f64, all.size().length());
    let start = all.centre()[axis] + sign * depth;
    let nearest = |bounds: &Extent| (start - if sign > 0.0 { bounds.max } else { bounds.min }[axis]).abs();
    boxes.sort_by(|a, b| nearest(&a.0).total_cmp(&nearest(&b.0)));

    let mut hits = [None::<CastHit>; GRID * GRID];
    for (bounds, solid, pose) in boxes {
        let [rows, columns] = across.map(|it| {
            let line = |end: f64| (((end - all.min[it]) / step[it] + 0.5) as usize).min(GRID);
            line(bounds.min[it])..line(bounds.max[it])
        });
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let slot = &mut hits[row * GRID + column];
            let reach = slot.map_or(2.0 * depth, |hit| hit.distance);
            if reach > nearest(&bounds) {
                let mut from = DVec3::splat(start);
                across
                    .into_iter()
                    .zip([row, column])
                    .for_each(|(it, line)| from[it] = all.min[it] + (line as f64 + 0.5) * step[it]);
                let ray = Probe { solid: None, from: Pose::at(from), direction: DVec3::AXES[axis] * -sign, reach };
                *slot = ray.cast(solid, pose).or(*slot);
            }
        }
    }
    (hits.into_iter().flatten().collect(), step[across[0]] * step[across[1]])
}
