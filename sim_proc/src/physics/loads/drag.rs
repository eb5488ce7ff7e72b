//! The drag of a body in air or water. It grows as the square of the speed, with coefficients that don't change.

use glam::{DMat3, DVec3};

use super::{LoadSum, MidStep, outer};
use crate::content::Extent;
use crate::physics::Pose;

/// The depth, as a fraction of its own, at which a floating body's underside is all wet.
const UNDERSIDE: f64 = 0.125;

/// A fluid at one place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flow {
    pub density: f64,
    pub velocity: DVec3,
}

/// How much of a body a fluid covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wetting {
    /// The fraction of its volume.
    pub share: f64,
    /// For a body at the surface of water: the arm of the part that is covered, and the direction out of the water.
    pub surface: Option<[DVec3; 2]>,
    /// Metres a second that are added to its speed, for the waves that it makes.
    pub wave_speed: f64,
}

/// What a body presents to a flow from one side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Face {
    /// The drag coefficient times the area, in m².
    pub area: f64,
    /// The centre of pressure.
    pub centre: DVec3,
}

/// A body's drag, in its own axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DragModel {
    /// For each axis, as the body moves against it and along it.
    pub(super) faces: [[Face; 2]; 3],
    /// The drag area times the square of its lever about each axis, in m⁴.
    pub(super) spin: DVec3,
    /// The middle of its bounding box.
    pub centre: DVec3,
    /// Half the size of that box.
    pub half: DVec3,
}

impl Wetting {
    pub const WHOLE: Self = Self { share: 1.0, surface: None, wave_speed: 0.0 };
}

impl Face {
    fn with(self, other: Self) -> Self {
        let area = self.area + other.area;
        Self { area, centre: if area > 0.0 { self.centre.lerp(other.centre, other.area / area) } else { self.centre } }
    }
}

impl DragModel {
    /// The same body, with a drag `area` at `centre` in place of its faces.
    pub fn with_area(self, area: f64, centre: DVec3) -> Self {
        Self { faces: [[Face { area, centre }; 2]; 3], ..self }
    }

    /// The same body, with every centre of pressure at `centre`.
    pub fn centred_on(self, centre: DVec3) -> Self {
        Self { faces: self.faces.map(|faces| faces.map(|face| Face { centre, ..face })), ..self }
    }

    pub fn bounds(&self) -> Extent {
        Extent { min: self.centre - self.half, max: self.centre + self.half }
    }

    /// Adds a drag area that is the same in every direction.
    pub fn add_area(&mut self, area: f64, centre: DVec3) {
        self.faces.as_flattened_mut().iter_mut().for_each(|face| *face = face.with(Face { area, centre }));
    }

    /// The same body, stretched along its axes.
    pub fn scaled(self, scale: DVec3) -> Self {
        if scale == DVec3::ONE {
            return self;
        }
        let face = |axis: usize, Face { area, centre }| Face {
            area: area * scale.element_product() / scale[axis],
            centre: centre * scale,
        };
        let across = scale.element_product() / scale;
        Self {
            faces: [0, 1, 2].map(|axis| self.faces[axis].map(|own| face(axis, own))),
            spin: self.spin * across * across.map(f64::sqrt) * scale,
            centre: self.centre * scale,
            half: self.half * scale,
        }
    }

    /// The matrix that takes a direction of motion to its drag area, in air too thin to turn the body.
    pub fn thin_air_areas(&self, place: Pose) -> DMat3 {
        let axes = DMat3::from_quat(place.rotation);
        axes * DMat3::from_diagonal(self.faces.map(|[a, b]| a.area.midpoint(b.area)).into()) * axes.transpose()
    }

    /// Adds the drag of such air.
    pub fn add_thin(&self, sum: &mut LoadSum, body: &MidStep, place: Pose, flow: Flow) {
        let velocity = body.velocity - flow.velocity;
        let damping = self.thin_air_areas(place) * (flow.density * velocity.length() / 2.0);
        sum.force -= damping * velocity;
        sum.added.linear += damping * body.seconds;
    }

    /// Adds the drag on a body whose own axes have this `place`. `others` is the rest of the force on it.
    pub fn add(&self, sum: &mut LoadSum, body: &MidStep, place: Pose, (flow, wet): (Flow, Wetting), others: DVec3) {
        let velocity = body.velocity_at(place.to_space(self.faces[0][0].centre)) - flow.velocity;
        let speed = velocity.length() + wet.wave_speed;
        let sweep = speed + body.spin.length() * self.half.length() / 2.0;
        for (index, axis) in DVec3::AXES.map(|axis| place.rotation * axis).into_iter().enumerate() {
            let face = self.faces[index][usize::from(velocity.dot(axis) > 0.0)];
            let (mut arm, mut share) = (place.to_space(face.centre), wet.share);
            if let Some([covered, up]) = wet.surface {
                arm = covered.lerp(arm, share);
                share += ((share / UNDERSIDE).min(1.0) - share) * axis.dot(up) * axis.dot(up);
            }
            let factor = flow.density * face.area * share / 2.0;
            add_row(sum, body, (axis, arm), (factor, speed), flow.velocity, others);

            let damping = flow.density * self.spin[index] * wet.share * sweep / 2.0;
            sum.torque -= axis * (damping * body.spin.dot(axis));
            sum.added.angular += outer(axis) * (damping * body.seconds);
        }
    }
}

/// Adds a drag `area` at the end of an arm.
pub(crate) fn add_point_drag(sum: &mut LoadSum, body: &MidStep, (area, arm): (f64, DVec3), flow: Flow) {
    let (factor, speed) = (flow.density * area / 2.0, body.velocity_at(arm).distance(flow.velocity));
    let weight = body.start.acceleration * body.start.mass;
    DVec3::AXES.into_iter().for_each(|axis| add_row(sum, body, (axis, arm), (factor, speed), flow.velocity, weight));
}

/// Adds one component of a drag of `factor` times the square of the `speed`.
fn add_row(
    sum: &mut LoadSum,
    body: &MidStep,
    (axis, arm): (DVec3, DVec3),
    (factor, speed): (f64, f64),
    flow: DVec3,
    others: DVec3,
) {
    sum.push(axis * (-factor * speed * (body.velocity_at(arm) - flow).dot(axis)), arm);
    // With the speed alone, a body slows exactly as it should. With its terminal speed too, one that is very light
    // comes to that speed without overshooting.
    let terminal = body.seconds * (factor * others.dot(axis).abs()).sqrt();
    sum.add_inertia(axis, arm, body.seconds * factor * speed + terminal * terminal / (body.start.mass + terminal));
    // A face that is off the centre of mass turns the body into the flow, as a spring would.
    let lever = arm.reject_from_normalized(axis);
    sum.least.angular +=
        outer(lever.cross(axis).normalize_or_zero()) * body.stabiliser(0.0, factor * speed * speed * lever.length());
}
