//! Where a scene's content is, for framing it and for describing it.

use farfield_shm::coords::SpaceId;
use glam::DVec3;

use super::spaces::Grounds;
use super::{Placement, Scene};
use crate::content::{Extent, Ground, Invalid};

/// How many times wider than all else an entity must be to count as the ground, and not be framed.
const GROUND_RATIO: f64 = 8.0;
/// Metres to each side that are framed of a terrain without bounds.
const VISTA: f64 = 1_000.0;

impl Scene {
    /// The box around each placement's copies, and then around each scatter that has bounds, each
    /// with its space.
    pub(super) fn extents(&self, grounds: &Grounds) -> Result<Vec<(SpaceId, Extent)>, Invalid> {
        let placed = self.placements.iter().map(|placement| {
            let space = self.find_space("space", &placement.spawn.space)?;
            let (span, about) = (placement.span(grounds.get(&space)), placement.spawn.extent(&self.library)?);
            Ok((space, Extent { min: span.min + about.min, max: span.max + about.max }))
        });
        let scattered = self.scatters.iter().filter(|scatter| scatter.total().is_some()).filter_map(|scatter| {
            let space = self.space_id(&scatter.space)?;
            let span = scatter.extent_under(Extent::EVERYWHERE, grounds.get(&space))?;
            Some(Ok((space, span.grown(scatter.reach()))))
        });
        placed.chain(scattered).collect()
    }

    /// What a camera in `space` should show: the entity that it follows, or all but a ground that dwarfs the
    /// rest, or failing any entities the terrain.
    pub(super) fn subject(&self, space: SpaceId, followed: Option<&str>, grounds: &Grounds) -> Result<Extent, Invalid> {
        let own = |(of, extent)| if of == space { extent } else { Extent::EMPTY };
        let (mut extents, ground): (Vec<_>, _) =
            (self.extents(grounds)?.into_iter().map(own).collect(), grounds.get(&space));
        let is_followed =
            |placement: &Placement| placement.repeat.is_none() && placement.spawn.name.as_deref() == followed;
        if let Some(index) = followed.and_then(|_| self.placements.iter().position(is_followed)) {
            let (position, size) = (self.placements[index].spawn.position, extents[index].size().max_element());
            let margin = if size > 0.0 { 2.0 * size } else { 1.0 };
            return Ok(extents[index].union(Extent { min: position - margin, max: position + margin }));
        }
        if let Some(globe) = self.globe(space)? {
            return Ok(Extent::around(DVec3::ZERO, 0.7 * globe.shell()[1]));
        }
        extents.retain(|extent| !extent.is_empty());
        let width = |extent: &Extent| extent.size().max_element();
        let Some(widest) = (0..extents.len()).max_by(|&a, &b| width(&extents[a]).total_cmp(&width(&extents[b]))) else {
            return Ok(ground.and_then(vista).unwrap_or(Extent::EMPTY));
        };
        let widest = extents.swap_remove(widest);
        let rest = extents.into_iter().fold(Extent::EMPTY, Extent::union);
        let is_ground = !rest.is_empty() && width(&widest) > GROUND_RATIO * width(&rest);
        Ok(if is_ground { rest } else { rest.union(widest) })
    }
}

fn vista(ground: &Ground) -> Option<Extent> {
    let (position, reach) = (ground.terrain().position, DVec3::splat(VISTA));
    let around = Extent { min: position - reach, max: position + reach };
    ground.extent_under(if ground.is_bounded() { Extent::EVERYWHERE } else { around })
}
