//! Scatters that follow the curve of a planet. Their plots lie on an equal-area chart, so the density is even.
//!
//! A scatter of the whole planet has six charts, each for the directions that are nearest to its own centre.

use std::f64::consts::{FRAC_1_SQRT_2, PI};
use std::ops::Range;

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::generator::{PlotSite, Scatter, ScatteredEntity};
use super::kind::ScatterKind;
use crate::content::Extent;
use crate::content::math::cell_extent;
use crate::content::procgen::planet::{Chart, PlanetSurface, cells_where};

/// Half the width of one of six charts, over its radius: the chord of 45°.
const FACE_REACH: f64 = 0.766;
/// The most plots of a whole planet that are counted. With more, the scatter is treated as having no bounds.
const MOST_COUNTED: u64 = 1 << 21;

/// What a scatter on a planet has beside its plots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PlanetLayout {
    /// The first has the clearing.
    #[serde(rename = "charts")]
    pub charts: Vec<Chart>,
    /// The metres from the ground up to the entities.
    #[serde(rename = "lift")]
    pub lift: f64,
    /// Bounds on the entities' positions.
    #[serde(rename = "bounds")]
    pub bounds: Extent,
    /// The number of entities, if the scatter is bounded.
    #[serde(rename = "total")]
    pub total: u64,
}

impl PlanetLayout {
    /// Lays out an `area` about the place that has these `axes`, or else the whole planet. Also returns the extents that
    /// the plots must cover. The bounds and the total are left for [`Scatter::measure`].
    pub fn new(planet: &PlanetSurface, axes: DQuat, area: Option<DVec2>, lift: f64) -> (Self, DVec2) {
        let half = FRAC_1_SQRT_2;
        let quarter_turns =
            [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|axis| DQuat::from_vec4((axis * half).extend(half)));
        let others = quarter_turns.into_iter().chain([DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)]).filter(|_| area.is_none());
        let height = if area.is_some() { planet.ground_height(axes * DVec3::Y) } else { 0.0 };
        let chart = |turn: DQuat| Chart::equal_area(planet.planet().ellipsoid(), (axes * turn).normalize(), height);
        let charts = Vec::from_iter([DQuat::IDENTITY].into_iter().chain(others).map(chart));
        let face = DVec2::splat(2.0 * FACE_REACH * planet.planet().radius / (1.0 - planet.planet().flattening));
        (Self { charts, lift, bounds: Extent::EMPTY, total: 0 }, area.unwrap_or(face))
    }

    /// Returns the direction of a point of a chart, unless that belongs to another chart.
    fn direction(&self, chart: &Chart, point: DVec2) -> Option<DVec3> {
        let direction = chart.direction(point);
        let local = chart.axes().inverse() * direction;
        (self.charts.len() == 1 || local.y > local.xz().abs().max_element()).then_some(direction)
    }
}

impl Scatter {
    /// Fills in the bounds and the total of its layout. `extents` are those that its plots cover.
    pub(super) fn measure(&mut self, mut layout: PlanetLayout, planet: &PlanetSurface, extents: DVec2) {
        let (first, is_whole) = (layout.charts[0], layout.charts.len() > 1);
        let cap = (first.up(), if is_whole { PI } else { first.angle_of(extents.length() / 2.0) });
        layout.bounds = planet.extent_of_cap(cap, self.heights_in(&layout, planet, cap));
        layout.total = self.count_in(&self.plots);
        self.is_bounded = !is_whole || layout.total <= MOST_COUNTED / 6;
        if is_whole && self.is_bounded {
            let counts =
                (0..layout.charts.len()).map(|chart| self.sites_on(&layout, chart, self.plots.clone(), 0).count());
            layout.total = counts.sum::<usize>() as u64;
        }
        self.on_planet = Some(layout);
    }

    fn heights_in(&self, layout: &PlanetLayout, planet: &PlanetSurface, cap: (DVec3, f64)) -> [f64; 2] {
        let ([low, high], lifts) = (planet.standing_range(cap), self.kinds.iter().flat_map(ScatterKind::lifts));
        [low + lifts.clone().fold(f64::MAX, f64::min), high + lifts.fold(f64::MIN, f64::max)].map(|it| it + layout.lift)
    }

    /// Returns each chart that may have entities in `area`, with the plots that those may be on.
    fn plots_in(&self, layout: &PlanetLayout, planet: &PlanetSurface, area: Extent) -> Vec<(usize, [Range<i64>; 2])> {
        let area = area.intersection(layout.bounds);
        if area.is_empty() {
            return Vec::new();
        }
        let cap = planet.cap_of(area);
        let plots = layout.charts.iter().map(|chart| self.plots_between(chart.bounds(cap.0, cap.1))).enumerate();
        // No direction of a face is a radian from its centre.
        let is_near =
            |index: usize| layout.charts.len() == 1 || layout.charts[index].up().distance(cap.0) <= 1.0 + cap.1;
        let count = |index, plots: &[Range<i64>; 2]| {
            if index == 0 { self.count_in(plots) > 0 } else { plots.iter().all(|it| !it.is_empty()) }
        };
        let mut found = Vec::from_iter(plots.filter(|(index, plots)| is_near(*index) && count(*index, plots)));
        if !found.is_empty() && !planet.reaches_heights(area, self.heights_in(layout, planet, cap)) {
            found.clear();
        }
        found
    }

    pub(super) fn extent_on_planet(
        &self,
        layout: &PlanetLayout,
        planet: &PlanetSurface,
        area: Extent,
    ) -> Option<Extent> {
        (!self.plots_in(layout, planet, area).is_empty()).then(|| area.intersection(layout.bounds))
    }

    pub(super) fn cells_on_planet<'a>(
        &'a self,
        layout: &'a PlanetLayout,
        planet: &'a PlanetSurface,
        area: Extent,
        size: CellSize,
    ) -> impl Iterator<Item = Cell> + 'a {
        let reach = layout.bounds.grown(size.metres());
        cells_where(area.intersection(reach), size, move |cells| !self.plots_in(layout, planet, cells).is_empty())
    }

    /// Returns the sites of some plots of one chart. A plot belongs to the chart that has its middle, so that their
    /// number doesn't depend on the seed.
    fn sites_on(
        &self,
        layout: &PlanetLayout,
        chart: usize,
        plots: [Range<i64>; 2],
        seed: u64,
    ) -> impl Iterator<Item = PlotSite> {
        let sites = self.sites(plots, seed, chart);
        sites.filter(move |site| {
            layout.direction(&layout.charts[chart], self.offset_in(site.plot, DVec2::ZERO)).is_some()
        })
    }

    pub(super) fn cell_on_planet(
        &self,
        layout: &PlanetLayout,
        planet: &PlanetSurface,
        (cell, size): (Cell, CellSize),
        seed: u64,
    ) -> Vec<ScatteredEntity> {
        let (bounds, ellipsoid, mut entities) = (cell_extent(cell, size), planet.planet().ellipsoid(), Vec::new());
        let [low, high] = self.heights_in(layout, planet, planet.cap_of(bounds));
        for (index, plots) in self.plots_in(layout, planet, bounds) {
            let chart = &layout.charts[index];
            entities.extend(self.sites_on(layout, index, plots, seed).filter_map(|site| {
                let direction = chart.direction(site.offset);
                // Most sites are in other cells, and this saves them the ground's height.
                Some(Extent::of([low, high].map(|it| ellipsoid.point(direction, it))))
                    .filter(|it| it.overlaps(bounds))?;
                let axes = chart.turn_to(site.offset) * chart.axes();
                let (entity, lift) = self.instance_at(site);
                let position = ellipsoid.point(direction, planet.ground_height(direction) + layout.lift + lift);
                let rotation = (axes * entity.rotation).normalize();
                (size.cell_of(WorldPosition(position)) == cell).then_some(ScatteredEntity {
                    position,
                    rotation,
                    ..entity
                })
            }));
        }
        entities
    }
}
