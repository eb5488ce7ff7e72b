//! The SIMD contact constraint: one manifold in each lane, and the arithmetic that solves them.
//!
//! A manifold has a row along its normal for each point, two rows of friction at its centre of pressure, and one of
//! friction about its normal. The first end is the support. If `TWO_SIDED` is false, it is immovable in any lane.

use crate::simd::{SimdFloat, SimdVec3};

/// The linear and angular velocities of the support, and then those of the mover.
pub(super) type Velocities<W> = [SimdVec3<W>; 4];

/// How a constraint gives way to an error: a stiff, damped spring, in the terms of one substep.
#[derive(Clone, Copy)]
pub(super) struct Softness {
    /// The fraction of an error that is undone in a second.
    pub rate: f64,
    /// The fraction of the last impulse that is given up.
    pub leak: f64,
}

#[derive(Clone, Copy)]
pub(super) struct ContactRow<W> {
    /// What each end's angular velocity adds to the row's speed.
    levers: [SimdVec3<W>; 2],
    mass: W,
    /// What a support that is immovable adds to it.
    drift: W,
    pub impulse: W,
    /// Of the substeps so far.
    pub total: W,
}

#[derive(Clone, Copy)]
pub(super) struct ContactBundle<W> {
    pub normal: SimdVec3<W>,
    inverse_masses: [W; 2],
    max_push: W,
    pub separations: [W; 4],
    pub points: [ContactRow<W>; 4],
    pub tangents: [SimdVec3<W>; 2],
    pub slides: [ContactRow<W>; 2],
    /// The mass that couples the two, and one that is safe in any direction.
    slide_masses: [W; 2],
    pub twist: ContactRow<W>,
    /// From the centre of pressure to each point.
    radii: [W; 4],
    friction: W,
    first_separations: [W; 4],
    pub centre: SimdVec3<W>,
    /// The most points of any lane.
    count: usize,
}

/// What a bundle is made from. Masses are in their island's unit.
pub(super) struct ContactInput<W> {
    pub normal: SimdVec3<W>,
    pub offset: SimdVec3<W>,
    pub arms: [SimdVec3<W>; 4],
    pub separations: [W; 4],
    /// For one substep.
    pub impulses: [W; 4],
    pub slide_impulse: SimdVec3<W>,
    pub twist_impulse: W,
    /// The velocity, at the mover's centre of mass, and the angular velocity of a support that is immovable.
    pub surface: [SimdVec3<W>; 2],
    pub friction: W,
    pub max_push: W,
    pub slop: W,
    pub counts: W,
    pub count: usize,
}

impl Softness {
    /// For a spring whose cycle takes so many substeps.
    pub fn new([substeps, damping_ratio]: [f64; 2], substep: f64) -> Self {
        let phase = std::f64::consts::TAU / substeps;
        let resistance = 2.0 * damping_ratio + phase;
        Self { rate: phase / resistance / substep, leak: 1.0 / (1.0 + phase * resistance) }
    }
}

impl<W: SimdFloat> ContactInput<W> {
    #[inline(always)]
    pub fn zero() -> Self {
        let (zero, none) = (W::splat(0.0), SimdVec3::zero());
        Self {
            normal: none,
            offset: none,
            arms: [none; 4],
            separations: [zero; 4],
            impulses: [zero; 4],
            slide_impulse: none,
            twist_impulse: zero,
            surface: [none; 2],
            friction: zero,
            max_push: zero,
            slop: W::splat(1.0),
            counts: zero,
            count: 0,
        }
    }
}

/// Turns an angular impulse into the change of a body's record.
#[derive(Clone, Copy)]
pub(super) struct InertiaFrame<W>([SimdVec3<W>; 3]);

impl<W: SimdFloat> InertiaFrame<W> {
    #[inline(always)]
    pub fn new([x, y, z, w, a, b, c, _]: [W; 8]) -> Self {
        let (one, (x2, y2, z2)) = (W::splat(1.0), (x + x, y + y, z + z));
        let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        Self([
            SimdVec3(one - (yy + zz), xy + wz, xz - wy) * a,
            SimdVec3(xy - wz, one - (xx + zz), yz + wx) * b,
            SimdVec3(xz + wy, yz - wx, one - (xx + yy)) * c,
        ])
    }

    #[inline(always)]
    pub fn apply(&self, vector: SimdVec3<W>) -> SimdVec3<W> {
        SimdVec3(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }
}

#[inline(always)]
pub(super) fn inverse<W: SimdFloat>(number: W) -> W {
    number.if_positive(W::splat(1.0) / number, W::splat(0.0))
}

impl<W: SimdFloat> ContactRow<W> {
    #[inline(always)]
    fn zero() -> Self {
        let zero = W::splat(0.0);
        Self { levers: [SimdVec3::zero(); 2], mass: zero, drift: zero, impulse: zero, total: zero }
    }

    /// A row for the `moments` of a unit impulse about each end. Its `mass` is still the inverse of what angular
    /// velocity adds.
    #[inline(always)]
    fn new<const TWO_SIDED: bool>(
        frames: &[InertiaFrame<W>; 2],
        moments: [SimdVec3<W>; 2],
        drift: W,
        impulse: W,
    ) -> Self {
        let levers =
            [if TWO_SIDED { frames[0].apply(moments[0]) } else { SimdVec3::zero() }, frames[1].apply(moments[1])];
        let mass = levers[1].dot(levers[1]);
        let mass = if TWO_SIDED { mass + levers[0].dot(levers[0]) } else { mass };
        Self { levers, mass, drift, impulse, total: W::splat(0.0) }
    }

    #[inline(always)]
    fn turning<const TWO_SIDED: bool>(&self, velocities: &Velocities<W>) -> W {
        let own = self.levers[1].dot(velocities[3]);
        if TWO_SIDED { own - self.levers[0].dot(velocities[1]) } else { own }
    }

    #[inline(always)]
    fn turn<const TWO_SIDED: bool>(&self, velocities: &mut Velocities<W>, impulse: W) {
        velocities[3] = velocities[3] + self.levers[1] * impulse;
        if TWO_SIDED {
            velocities[1] = velocities[1] - self.levers[0] * impulse;
        }
    }
}

impl<W: SimdFloat> ContactBundle<W> {
    #[inline(always)]
    pub fn zero() -> Self {
        let (zero, none, row) = (W::splat(0.0), SimdVec3::zero(), ContactRow::zero());
        Self {
            normal: none,
            inverse_masses: [zero; 2],
            max_push: zero,
            separations: [zero; 4],
            points: [row; 4],
            tangents: [none; 2],
            slides: [row; 2],
            slide_masses: [zero; 2],
            twist: row,
            radii: [zero; 4],
            friction: zero,
            first_separations: [zero; 4],
            centre: none,
            count: 0,
        }
    }

    /// Sets up the rows for a pass of `seconds` that has so many `substeps`.
    #[inline(always)]
    pub fn prepare<const TWO_SIDED: bool>(
        &mut self,
        source: &ContactInput<W>,
        records: [[W; 8]; 2],
        velocities: &Velocities<W>,
        seconds: f64,
        substeps: f64,
    ) {
        let (zero, one, per_second) = (W::splat(0.0), W::splat(1.0), W::splat(1.0 / seconds));
        let (normal, frames) = (source.normal, [InertiaFrame::new(records[0]), InertiaFrame::new(records[1])]);
        let ease = records[0][7] + records[1][7];
        let [surface, spin] = source.surface;
        (self.normal, self.inverse_masses, self.count) = (normal, [records[0][7], records[1][7]], source.count);
        (self.max_push, self.friction) = (source.max_push, source.friction);
        (self.separations, self.first_separations) = (source.separations, source.separations);

        // Friction acts where the points are expected to press: by their last forces, by the impacts that are coming,
        // and failing both by their nearness.
        let (mut weights, mut centre) = (zero, SimdVec3::zero());
        let closing = normal.dot(velocities[2] - velocities[0]);
        for index in 0..source.count {
            let arm = source.arms[index];
            let moments = [(arm + source.offset).cross(normal), arm.cross(normal)];
            let drift = -(normal.dot(surface) + moments[1].dot(spin));
            let mut row = ContactRow::new::<TWO_SIDED>(&frames, moments, drift, source.impulses[index]);
            row.mass = (source.counts - W::splat(index as f64)).if_positive(inverse(row.mass + ease), zero);
            let gap = source.separations[index].max(zero);
            let impact_speed = (-(closing + row.turning::<TWO_SIDED>(velocities) + drift) - gap * per_second).max(zero);
            let far = one + gap / source.slop;
            let nearness = source.slop * per_second * W::splat(1e-4) / (far * far);
            let weight = row.impulse * W::splat(substeps) + row.mass * (impact_speed + nearness);
            (weights, centre, self.points[index]) = (weights + weight, centre + arm * weight, row);
        }
        self.centre = centre * inverse(weights);
        for index in 0..source.count {
            let across = (source.arms[index] - self.centre).cross(normal);
            self.radii[index] = across.dot(across).sqrt();
        }

        self.tangents = normal.tangents();
        for index in 0..2 {
            let tangent = self.tangents[index];
            let moments = [(self.centre + source.offset).cross(tangent), self.centre.cross(tangent)];
            let drift = -(tangent.dot(surface) + moments[1].dot(spin));
            self.slides[index] =
                ContactRow::new::<TWO_SIDED>(&frames, moments, drift, source.slide_impulse.dot(tangent));
        }
        let [first, second] = &mut self.slides;
        let (xx, yy) = (first.mass + ease, second.mass + ease);
        let xy = first.levers[0].dot(second.levers[0]) + first.levers[1].dot(second.levers[1]);
        let scale = inverse((xx * yy - xy * xy).max(xx * yy * W::splat(1e-4)));
        (first.mass, second.mass) = (yy * scale, xx * scale);
        self.slide_masses = [-xy * scale, inverse(xx.max(yy) + xy.max(-xy))];
        self.twist = ContactRow::new::<TWO_SIDED>(&frames, [normal; 2], -normal.dot(spin), source.twist_impulse);
        self.twist.mass = inverse(self.twist.mass);
    }

    #[inline(always)]
    fn push<const TWO_SIDED: bool>(&self, velocities: &mut Velocities<W>, impulse: SimdVec3<W>) {
        velocities[2] = velocities[2] + impulse * self.inverse_masses[1];
        if TWO_SIDED {
            velocities[0] = velocities[0] - impulse * self.inverse_masses[0];
        }
    }

    /// Applies the impulses that the rows hold.
    #[inline(always)]
    pub fn warm_start<const TWO_SIDED: bool>(&self, velocities: &mut Velocities<W>) {
        let mut pressure = W::splat(0.0);
        for row in &self.points[..self.count] {
            row.turn::<TWO_SIDED>(velocities, row.impulse);
            pressure = pressure + row.impulse;
        }
        for row in [&self.slides[0], &self.slides[1], &self.twist] {
            row.turn::<TWO_SIDED>(velocities, row.impulse);
        }
        let slide = self.tangents[0] * self.slides[0].impulse + self.tangents[1] * self.slides[1].impulse;
        self.push::<TWO_SIDED>(velocities, self.normal * pressure + slide);
    }

    /// Works out the separations from how far the ends have travelled, `elapsed` seconds into the pass.
    #[inline(always)]
    pub fn measure<const TWO_SIDED: bool>(&mut self, travels: &Velocities<W>, elapsed: f64) {
        let apart = self.normal.dot(if TWO_SIDED { travels[2] - travels[0] } else { travels[2] });
        for index in 0..self.count {
            let row = &self.points[index];
            let change = apart + row.turning::<TWO_SIDED>(travels) + row.drift * W::splat(elapsed);
            self.separations[index] = self.first_separations[index] + change;
        }
    }

    /// One iteration. With a `softness` it undoes overlap, and without one it takes back the speed which that gave.
    #[inline(always)]
    pub fn solve<const TWO_SIDED: bool>(
        &mut self,
        velocities: &mut Velocities<W>,
        softness: Option<Softness>,
        has_friction: bool,
        substep: f64,
    ) {
        let (zero, one, per_second) = (W::splat(0.0), W::splat(1.0), W::splat(1.0 / substep));
        let ease = self.inverse_masses[0] + self.inverse_masses[1];
        let relative = if TWO_SIDED { velocities[2] - velocities[0] } else { velocities[2] };
        let mut parting = self.normal.dot(relative);
        let (mut pressure, mut twist_limit, mut added) = (zero, zero, zero);
        for index in 0..self.count {
            let (row, gap) = (&mut self.points[index], self.separations[index]);
            let (mass, bias, kept) = match softness {
                Some(Softness { rate, leak }) => {
                    let share = gap.if_positive(one, W::splat(1.0 - leak));
                    let bias = gap.if_positive(gap * per_second, (gap * W::splat(rate)).max(-self.max_push));
                    (row.mass * share, bias, row.impulse * share)
                }
                // A point that has yet to arrive keeps its whole speed for the impact.
                None => {
                    let mass = row.impulse.if_positive(row.mass, gap.if_positive(zero, row.mass));
                    (mass, gap.max(zero) * per_second, row.impulse)
                }
            };
            let speed = row.turning::<TWO_SIDED>(velocities) + (parting + (row.drift + bias));
            let impulse = (kept - mass * speed).max(zero);
            let change = impulse - row.impulse;
            row.impulse = impulse;
            row.turn::<TWO_SIDED>(velocities, change);
            (parting, added) = (parting + change * ease, added + change);
            (pressure, twist_limit) = (pressure + impulse, twist_limit + impulse * self.radii[index]);
        }

        if !has_friction {
            return self.push::<TWO_SIDED>(velocities, self.normal * added);
        }

        let (twist, twist_limit) = (&mut self.twist, twist_limit * self.friction);
        let wanted = twist.impulse - twist.mass * (twist.turning::<TWO_SIDED>(velocities) + twist.drift);
        let impulse = wanted.min(twist_limit).max(-twist_limit);
        twist.turn::<TWO_SIDED>(velocities, impulse - twist.impulse);
        twist.impulse = impulse;

        let ([first, second], [coupling, safe_mass]) = (&mut self.slides, self.slide_masses);
        let slip_x = self.tangents[0].dot(relative) + first.drift + first.turning::<TWO_SIDED>(velocities);
        let slip_y = self.tangents[1].dot(relative) + second.drift + second.turning::<TWO_SIDED>(velocities);
        let stick_x = first.impulse - (first.mass * slip_x + coupling * slip_y);
        let stick_y = second.impulse - (second.mass * slip_y + coupling * slip_x);
        // With one mass for all directions, friction that slides comes to oppose the slip exactly.
        let (slide_x, slide_y) = (first.impulse - safe_mass * slip_x, second.impulse - safe_mass * slip_y);
        let limit = pressure * self.friction;
        let length = (slide_x * slide_x + slide_y * slide_y).sqrt();
        let share = (length - limit).if_positive(limit / length, one);
        let slides = stick_x * stick_x + stick_y * stick_y - limit * limit;
        let (x, y) = (slides.if_positive(slide_x * share, stick_x), slides.if_positive(slide_y * share, stick_y));
        let (change_x, change_y) = (x - first.impulse, y - second.impulse);
        (first.impulse, second.impulse) = (x, y);
        first.turn::<TWO_SIDED>(velocities, change_x);
        second.turn::<TWO_SIDED>(velocities, change_y);
        self.push::<TWO_SIDED>(
            velocities,
            self.normal * added + self.tangents[0] * change_x + self.tangents[1] * change_y,
        );
    }

    /// Ends a substep.
    #[inline(always)]
    pub fn add_to_totals(&mut self) {
        for row in self.points[..self.count].iter_mut().chain(&mut self.slides).chain([&mut self.twist]) {
            row.total = row.total + row.impulse;
        }
    }
}
