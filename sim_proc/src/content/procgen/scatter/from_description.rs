//! Building a scatter from its area, plot layout and kinds of entity.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::generator::Scatter;
use super::kind::ScatterKind;
use super::plot_axis::PlotAxis;
use crate::content::error::{COORDINATE_RANGE, all_within, require};
use crate::content::procgen::terrain::TerrainSurface;
use crate::content::{Invalid, SpaceRef};
use crate::limits::MAX_TERRAIN_REACH;

/// A scatter as its author describes it, before its plots are worked out.
pub(in crate::content) struct ScatterBuilder {
    pub space: SpaceRef,
    pub seed: u64,
    /// The centre of the area. The default is the centre of the terrain.
    pub position: Option<DVec3>,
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
    pub fn build(self, ground: Option<&TerrainSurface>) -> Result<Scatter, Invalid> {
        let Self { space, seed, position, area, clearing, on_terrain, axes, jitter, kinds } = self;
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
