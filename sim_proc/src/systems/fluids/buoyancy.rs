//! The buoyancy and the drag of a rigid body in one step.

use glam::{DMat3, DVec3};

use super::{LocalAir, LocalWater, Passage};
use crate::content::Extent;
use crate::physics::Pose;
use crate::physics::loads::{DragModel, Flow, LoadSum, MidStep, Wetting, outer};
use crate::state::Entity;

/// What the waves that a floating body makes add to its speed, as a fraction of that of a wave as long as it is tall.
/// They damp a cube's bobbing by 4% of critical.
const WAVE_MAKING: f64 = 0.12;

/// A rigid body, as fluids act on it.
pub(crate) struct Hull<'a> {
    /// Each part with its pose in the hull's axes.
    pub parts: Vec<(&'a Entity, Pose)>,
    pub drag: DragModel,
    /// Whether its drag acts through its centre of mass, wherever that is.
    pub has_central_drag: bool,
    volume: f64,
    centroid: DVec3,
}

/// What the fluids do to a hull in one step.
pub(crate) struct Immersion {
    /// What acts on the hull as a whole.
    pub sum: LoadSum,
    /// The buoyancy of each part that has any in water, by its index.
    pub parts: Vec<(usize, LoadSum)>,
    /// The fraction of its volume that is under water.
    pub share: f64,
    /// The fraction of the step before it enters the water.
    pub delay: f64,
}

/// The water that a hull displaces in one body of it.
struct Displaced {
    water: LocalWater,
    /// The index of each part, with its volume and the first moment of that about the centre of mass.
    parts: Vec<(usize, f64, DVec3)>,
    volume: f64,
    /// The volume that is below its surface, inside its walls or not.
    beneath: f64,
}

impl<'a> Hull<'a> {
    pub fn new(parts: Vec<(&'a Entity, Pose)>, drag: DragModel, has_central_drag: bool) -> Self {
        let (mut volume, mut moment) = (0.0, DVec3::ZERO);
        for (entity, pose) in &parts {
            let own = entity.kind.displacement().volume * entity.scale.element_product();
            (volume, moment) =
                (volume + own, moment + pose.to_space(entity.kind.displacement().centroid * entity.scale) * own);
        }
        Self { parts, drag, has_central_drag, volume, centroid: if volume > 0.0 { moment / volume } else { moment } }
    }

    /// The loads on a `body` whose hull's axes have this `place`.
    pub fn immerse(&self, body: &MidStep, place: Pose, air: Option<LocalAir>, waters: &[LocalWater]) -> Immersion {
        let mut result = Immersion { sum: LoadSum::ZERO, parts: Vec::new(), share: 0.0, delay: 0.0 };
        let drag = if self.has_central_drag { self.drag.centred_on(place.to_local(DVec3::ZERO)) } else { self.drag };
        let (mut others, mut wettings) = (body.start.acceleration * body.start.mass, Vec::new());
        if let Some((water, [enters, leaves])) = self.first_plunge(body, place, waters) {
            (result.share, result.delay) = (leaves - enters, enters);
            result.sum.push(
                water.gravity * (-water.flow.density * self.volume * result.share),
                place.to_space(self.centroid),
            );
            // It takes longer to get through than it would at its first speed.
            let passage = self.passage(body, place, water.flow, [enters, leaves]);
            let seconds = passage.seconds_inside().min((1.0 - enters) * body.seconds);
            wettings.push((water.flow, Wetting { share: seconds / body.seconds, ..Wetting::WHOLE }));
        } else {
            let all = Vec::from_iter(waters.iter().filter_map(|&water| self.displaced(place, water)));
            if all.is_empty() {
                waters.iter().for_each(|water| self.fall_toward(body, place, water, &mut result.sum));
            }
            // Where two overlap, the water is there only once.
            let total: f64 = all.iter().map(|it| it.volume).sum();
            let weight = (all.iter().map(|it| it.beneath).fold(0.0, f64::max) / total).min(1.0);
            wettings.extend(all.iter().map(|it| self.float(body, place, (it, weight), &mut result)));
            others += result.parts.iter().map(|(_, sum)| sum.force).sum::<DVec3>();
        }

        if let Some(air) = air.filter(|air| air.is_thin) {
            drag.add_thin(&mut result.sum, body, place, air.flow());
        } else if let Some(air) = air.filter(|_| result.share < 1.0) {
            let share = 1.0 - result.share;
            result.sum.push(air.gravity * (-air.sample.density * self.volume * share), place.to_space(self.centroid));
            wettings.push((air.flow(), Wetting { share, ..Wetting::WHOLE }));
        }
        others += result.sum.force;
        wettings.into_iter().for_each(|wetting| drag.add(&mut result.sum, body, place, wetting, others));
        result
    }

    /// The water, or else the air, that slows a fast body on its way through the step.
    pub fn slowed_by(
        &self,
        body: &MidStep,
        place: Pose,
        air: Option<LocalAir>,
        waters: &[LocalWater],
    ) -> Option<Passage> {
        let water = self.first_plunge(body, place, waters).map(|(water, span)| (water.flow, span));
        let (flow, span) = water.or(air.map(|air| (air.flow(), [0.0, 1.0])))?;
        Some(self.passage(body, place, flow, span))
    }

    fn passage(&self, body: &MidStep, place: Pose, flow: Flow, [enters, leaves]: [f64; 2]) -> Passage {
        let (mut sum, velocity) = (LoadSum::ZERO, body.velocity - flow.velocity);
        self.drag.add(&mut sum, &MidStep { spin: DVec3::ZERO, ..*body }, place, (flow, Wetting::WHOLE), DVec3::ZERO);
        let rate = -sum.force.dot(velocity) / (body.start.mass * velocity.length_squared());
        Passage { velocity, rate: rate.max(f64::EPSILON), span: [enters * body.seconds, leaves * body.seconds] }
    }

    /// The first water that a body enters which goes farther than its own size, with its [`plunge`](Self::plunge).
    fn first_plunge<'w>(
        &self,
        body: &MidStep,
        place: Pose,
        waters: &'w [LocalWater],
    ) -> Option<(&'w LocalWater, [f64; 2])> {
        let is_fast = |water: &&LocalWater| {
            body.velocity.distance(water.flow.velocity) * body.seconds > 2.0 * self.drag.half.length()
        };
        let plunges = waters.iter().filter(is_fast).filter_map(|water| Some((water, self.plunge(body, place, water)?)));
        plunges.min_by(|a, b| a.1[0].total_cmp(&b.1[0]))
    }

    /// The fractions of the step at which a body enters some water and leaves it, unless it only skims the surface.
    fn plunge(&self, body: &MidStep, place: Pose, water: &LocalWater) -> Option<[f64; 2]> {
        let travel = (body.velocity - water.flow.velocity) * body.seconds;
        let start = place.to_space(self.centroid) - travel / 2.0;
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        let mut keep_below = |normal: DVec3, level: f64| {
            let (gap, rate) = (start.dot(normal) - level, travel.dot(normal));
            match rate {
                0.0 => leaves = if gap > 0.0 { 0.0 } else { leaves },
                ..0.0 => enters = enters.max(-gap / rate),
                _ => leaves = leaves.min(-gap / rate),
            }
        };
        keep_below(water.up, water.depth);
        if let Some((pose, half)) = water.walls {
            for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
                let normal = pose.rotation * DVec3::AXES[axis] * sign;
                keep_below(normal, pose.position.dot(normal) + half[axis]);
            }
        }
        let height = 2.0 * self.half_along(place, water.up);
        let skims = travel.dot(water.up).abs() < height && (start.dot(water.up) - water.depth).abs() < 2.0 * height;
        (enters < leaves && !skims).then_some([enters, leaves])
    }

    /// Half the width of its bounding box along a unit direction.
    fn half_along(&self, place: Pose, direction: DVec3) -> f64 {
        (place.rotation.inverse() * direction).abs().dot(self.drag.half)
    }

    /// The area of its bounding box, as seen along a unit direction.
    fn section(&self, place: Pose, direction: DVec3) -> f64 {
        let DVec3 { x, y, z } = 2.0 * self.drag.half;
        (place.rotation.inverse() * direction).abs().dot(DVec3::new(y * z, z * x, x * y))
    }

    /// Has a body that falls on to the surface within the step feel it as a spring already. Without that, one that is
    /// light enough would fall in and be thrown out by turns.
    fn fall_toward(&self, body: &MidStep, place: Pose, water: &LocalWater, sum: &mut LoadSum) {
        let middle = place.to_space(self.drag.centre);
        let gap = middle.dot(water.up) - self.half_along(place, water.up) - water.depth;
        let fall = -body.start.acceleration.dot(water.up) * body.seconds * body.seconds / 2.0;
        let stiffness = water.flow.density * water.gravity.length() * self.section(place, water.up);
        let (inertia, beneath) =
            (body.stabiliser(0.0, stiffness), middle + water.up * (water.depth - middle.dot(water.up) - fall));
        if (0.0..fall).contains(&gap) && inertia > body.start.mass && water.covers(beneath) {
            sum.push(water.up * (-stiffness * gap), DVec3::ZERO);
            sum.need_inertia(water.up, DVec3::ZERO, inertia);
        }
    }

    fn displaced(&self, place: Pose, water: LocalWater) -> Option<Displaced> {
        if place.to_space(self.drag.centre).dot(water.up) - self.half_along(place, water.up) >= water.depth {
            return None;
        }
        let mut beneath = 0.0;
        let part = |(index, &(entity, pose)): (usize, &(&Entity, Pose))| {
            let (pose, shape) = (place.then(pose), entity.kind.displacement());
            let (up, level) = (pose.rotation.inverse() * water.up, water.depth - pose.position.dot(water.up));
            let (mut volume, mut moment) = shape.beneath(entity.scale, up, level);
            (beneath, moment) = (beneath + volume, pose.rotation * moment + pose.position * volume);
            if let Some((walls, half)) = water.walls.filter(|_| volume > 0.0) {
                let below = shape.beneath(entity.scale, up, level - 2.0 * half.y);
                (volume, moment) = (volume - below.0, moment - pose.rotation * below.1 - pose.position * below.0);
                // The sides cut its bounding box, and the volume in proportion.
                let bounds = walls.relative(pose).place(entity.kind.drag().scaled(entity.scale).bounds());
                let [min, max] = [bounds.min, bounds.max].map(|corner| corner.clamp(-half, half));
                let inside = ((max - min) / bounds.size()).with_y(1.0).element_product();
                let shift = walls.rotation * (Extent { min, max }.centre() - bounds.centre()).with_y(0.0);
                (volume, moment) = (volume * inside, (moment + shift * volume) * inside);
            }
            (volume > 0.0).then_some((index, volume, moment))
        };
        let parts = Vec::from_iter(self.parts.iter().enumerate().filter_map(part));
        (!parts.is_empty()).then(|| Displaced { water, volume: parts.iter().map(|it| it.1).sum(), beneath, parts })
    }

    /// Adds the buoyancy of some water that counts by a `weight`, and returns how that wets the hull.
    fn float(
        &self,
        body: &MidStep,
        place: Pose,
        (displaced, weight): (&Displaced, f64),
        result: &mut Immersion,
    ) -> (Flow, Wetting) {
        let Displaced { water, parts, volume, .. } = displaced;
        let lift = water.gravity * (-water.flow.density * weight);
        let buoyancy = |&(index, volume, moment): &(usize, f64, DVec3)| {
            (index, LoadSum { force: lift * volume, torque: moment.cross(lift), ..LoadSum::ZERO })
        };
        result.parts.extend(parts.iter().map(buoyancy));
        let (share, centre) = (volume * weight / self.volume, parts.iter().map(|it| it.2).sum::<DVec3>() / *volume);
        result.share = (result.share + share).min(1.0);

        // It is a spring about any axis, and at the surface along the vertical too.
        let (half, height) = (self.drag.half, 2.0 * self.half_along(place, water.up));
        let middle = place.to_space(self.drag.centre);
        let is_afloat = (middle.dot(water.up) - water.depth).abs() < height / 2.0;
        let heave = if is_afloat { body.stabiliser(0.0, lift.length() * self.section(place, water.up)) } else { 0.0 };
        result.sum.need_inertia(water.up, middle, heave);
        let (axes, across) = (DMat3::from_quat(place.rotation), DVec3::splat(half.length_squared()) - half * half);
        result.sum.least.angular += axes * DMat3::from_diagonal(across * heave / 3.0) * axes.transpose()
            + (DMat3::IDENTITY - outer(water.up)) * body.stabiliser(0.0, lift.length() * volume * centre.length());

        let wave_speed = if is_afloat { WAVE_MAKING * (water.gravity.length() * height).sqrt() } else { 0.0 };
        (water.flow, Wetting { share, surface: Some([centre, water.up]), wave_speed })
    }
}
