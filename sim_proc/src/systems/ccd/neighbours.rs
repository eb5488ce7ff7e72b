//! Finds the solids that a path comes near, in every space along it. It queries bounding volume hierarchies, so a long
//! path costs no more than a short one.

use std::collections::BTreeSet;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::path::{FAST_SPEED, SweptPath};
use super::paths::{Paths, Solid};
use super::{Ccd, path_index};
use crate::physics::{Probe, SignedParts};
use crate::state::{Entity, Halt, QueryError};
use crate::systems::frames;

/// What a frozen solid is to a path.
pub(super) enum Relevance {
    None,
    Near,
    /// It is hit after so many seconds, so nothing beyond that needs to be loaded.
    HitAfter(f64),
}

#[derive(Default)]
pub(super) struct Neighbours {
    live: BTreeSet<EntityId>,
    others: Vec<Solid>,
}

impl Neighbours {
    /// In order of id.
    pub fn into_solids(self) -> Vec<Solid> {
        let mut all = Vec::from_iter(self.live.into_iter().map(Solid::Live).chain(self.others));
        all.sort_by_key(Solid::id);
        all
    }
}

impl Paths {
    /// All that may come near the rest of a path.
    pub fn neighbours(
        &self,
        ccd: &mut Ccd<'_>,
        path: &SweptPath,
        now: f64,
        relevance: impl Fn(&Ccd<'_>, &Entity) -> Relevance,
    ) -> Result<Neighbours, Halt> {
        let (spaces, seconds, mut found) = (&ccd.globals.spaces, ccd.seconds(), Neighbours::default());
        self.index.crossing(spaces, path, now, &mut found.live);
        let mut near = BTreeSet::from([path.frame]);
        if spaces.is_divided() {
            near.extend(spaces.proximity().near(spaces, path.frame, path_index::moving_box(path), seconds));
            near.extend(ccd.entities.get(path.owner).map(|entity| entity.space));
            // What is aboard looks for its own ship.
            near.retain(|&space| spaces.hulls_around(space).all(|hull| hull != path.owner));
            near.retain(|&space| !frames::has_coasting_hull_between(spaces, ccd.entities, path.frame, space));
        }
        near.into_iter().try_for_each(|space| self.search_space(ccd, path, (space, now), &relevance, &mut found))?;
        Ok(found)
    }

    /// Adds to `found` what is near the rest of a path in one space, and is slow or fixed there.
    pub fn search_space(
        &self,
        ccd: &mut Ccd<'_>,
        path: &SweptPath,
        (space, now): (SpaceId, f64),
        relevance: impl Fn(&Ccd<'_>, &Entity) -> Relevance,
        found: &mut Neighbours,
    ) -> Result<(), Halt> {
        let (contents, seconds) = (ccd.globals.spaces[space].contents, ccd.seconds());
        if contents.is_none() && !ccd.entities.has_any_in(space) {
            return Ok(());
        }
        let mut body = self.body_in(ccd, path, space, now);
        // The indexes look only at a probe's bounds.
        body.solid.bounds = path.bounds.grown(FAST_SPEED * seconds);
        let (speed, direction) = (body.motion.velocity.length(), body.motion.velocity.normalize_or(DVec3::X));
        let reach = speed * (seconds - now).positive_part();
        let probe = Probe { solid: Some(&body.solid), from: body.motion.pose, direction, reach };
        found.live.extend(ccd.entities.solids_along(space, &probe).map(|live| live.entity.id));
        if contents.is_none_or(|contents| probe.enters(contents.extent).is_none()) {
            return Ok(());
        }
        let land = ccd.frozen.procgen(space).land.as_ref().filter(|land| land.may_touch(probe.extent()));
        found.others.extend(land.map(|_| Solid::Land(space)));
        let search = ccd.frozen.for_each_solid_along(space, &probe, |entity| {
            let relevance = relevance(ccd, entity);
            found.others.extend((!matches!(relevance, Relevance::None)).then(|| Solid::Frozen(entity.clone().into())));
            if let Relevance::HitAfter(seconds) = relevance { Some(seconds * speed) } else { None }
        });
        match search {
            Err(QueryError::Halted(halt)) => Err(halt),
            // Past the limit on generated cells, the rest of the path is taken to be clear.
            Ok(()) | Err(QueryError::Refused(_)) => Ok(()),
        }
    }
}
