//! Building a scatter from its area, plot layout and kinds of entity.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::generator::Scatter;
use super::kind::ScatterKind;
use super::on_planet::PlanetLayout;
use super::plot_axis::PlotAxis;
use crate::content::error::{COORDINATE_RANGE, all_within, require};
use crate::content::procgen::planet::tilt_to;
use crate::content::procgen::terrain::TerrainSurface;
use crate::content::{Invalid, Landscape, PlanetSurface, SpaceRef, require_planet};
use crate::limits::MAX_TERRAIN_REACH;
use farfield_shm::coords::{Geodetic, rotation_from_ypr};

/// The farthest that an area reaches on a planet's chart, in radii. The antipode is at 2.
const MAX_CHART_REACH: f64 = 1.9;

/// A scatter as its author describes it, before its plots are worked out.
pub(in crate::content) struct ScatterBuilder {
    pub space: SpaceRef,
    pub seed: u64,
    /// The centre of the area. The default is the centre of the terrain.
    pub position: Option<DVec3>,
    /// The same on a planet, with the height above the ground and the heading of −Z in degrees.
    pub geodetic: Option<(Geodetic, f64)>,
    /// The full extents along X and Z. The default is all of the terrain, or no bounds.
    pub area: Option<DVec2>,
    /// The extents of the part in the middle that is left empty.
    pub clearing: DVec2,
    pub on_terrain: bool,
    pub axes: [PlotAxis; 2],
    pub jitter: f64,
    pub kinds: Vec<ScatterKind>,
}

impl ScatterBuilder {
    /// Fits the plots to the area and the terrain. Fails if there is no room for any.
    pub fn build(self, land: Option<&Landscape>) -> Result<Scatter, Invalid> {
        let planet = land.and_then(Landscape::planet);
        if self.geodetic.is_some() {
            require_planet(planet.map(|it| it.planet().ellipsoid()), "geodetic")?;
            require(
                self.on_terrain,
                "on_terrain",
                "can't be false with `geodetic`",
                "give the height above the ground there",
            )?;
        }
        match planet.filter(|_| self.on_terrain) {
            Some(planet) => self.build_on_planet(planet),
            None => self.build_flat(land.and_then(Landscape::ground)),
        }
    }

    fn build_on_planet(self, planet: &PlanetSurface) -> Result<Scatter, Invalid> {
        let position = self.position.unwrap_or_default();
        all_within::<f64>("position", position, COORDINATE_RANGE)?;
        let (axes, lift) = match self.geodetic {
            Some((place, heading)) => (place.level() * rotation_from_ypr(heading.to_radians(), 0.0, 0.0), place.height),
            None => (tilt_to(planet.locate(position).1), 0.0),
        };
        let (layout, extents) = PlanetLayout::new(planet, axes, self.area, lift);
        let fits = extents.length() / 2.0 <= MAX_CHART_REACH * layout.charts[0].radius();
        require(
            fits,
            "area",
            "reaches too far round the planet",
            "narrow it, or leave it out to cover the whole planet",
        )?;
        // Every plot whose middle is on one of six charts must be among that chart's plots.
        let margin = if self.area.is_none() { DVec2::from(self.axes.map(|axis| axis.spacing)) } else { DVec2::ZERO };
        let position = Some(planet.point(axes * DVec3::Y, 0.0));
        let mut scatter = Self { position, area: Some(extents + margin), ..self }.build_flat(None)?;
        scatter.measure(layout, planet, extents);
        Ok(scatter)
    }

    fn build_flat(self, ground: Option<&TerrainSurface>) -> Result<Scatter, Invalid> {
        let Self { space, seed, position, area, clearing, on_terrain, axes, jitter, kinds, .. } = self;
        let land = ground.filter(|_| on_terrain).map(|ground| (ground.extent(), ground.is_bounded()));
        let position = position.unwrap_or(land.map_or(DVec3::ZERO, |(extent, _)| extent.centre().with_y(0.0)));
        all_within::<f64>("position", position, COORDINATE_RANGE)?;
        let mut span = [-0.5, 0.5].map(|side| side * area.unwrap_or(DVec2::splat(2.0 * MAX_TERRAIN_REACH)));
        if let Some((extent, _)) = land {
            span = [span[0].max(extent.min.xz() - position.xz()), span[1].min(extent.max.xz() - position.xz())];
        }
        let scatter = Scatter {
            space,
            plots: plots_inside(axes, span, jitter),
            clearing: plots_inside(axes, [clearing / -2.0, clearing / 2.0], 0.0),
            is_bounded: area.is_some() || land.is_some_and(|(_, is_bounded)| is_bounded),
            kinds: with_cumulative_weights(kinds),
            seed,
            position,
            on_terrain,
            axes,
            jitter,
            on_planet: None,
        };
        let help = "widen its `area`, make it denser, or move it onto the terrain";
        require(scatter.count_in(&scatter.plots) > 0, "", "has no room for even one entity", help).map(|()| scatter)
    }
}

/// Returns the plots whose entities stay between two corners, whatever their jitter.
fn plots_inside(axes: [PlotAxis; 2], [min, max]: [DVec2; 2], jitter: f64) -> [Range<i64>; 2] {
    [0, 1].map(|axis| {
        // The margin is slightly less than the jitter, so that rounding doesn't lose a plot that fits exactly.
        let margin = (jitter - 1e-9) * axes[axis].spacing / 2.0;
        let within_reach = |offset: f64| offset.clamp(-MAX_TERRAIN_REACH, MAX_TERRAIN_REACH);
        axes[axis].plots(within_reach(min[axis] + margin), within_reach(max[axis] - margin))
    })
}

/// Replaces each kind's weight with the cumulative probability up to and including that kind.
fn with_cumulative_weights(mut kinds: Vec<ScatterKind>) -> Vec<ScatterKind> {
    let (total, mut so_far): (f64, f64) = (kinds.iter().map(|kind| kind.cumulative_weight).sum(), 0.0);
    for kind in &mut kinds {
        so_far += kind.cumulative_weight;
        kind.cumulative_weight = so_far / total;
    }
    kinds
}
