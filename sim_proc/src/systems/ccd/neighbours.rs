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
    /// Whether the live ones are known without a search.
    has_all_live: bool,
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
    /// All that may come near the rest of a path, in order of id.
    pub fn neighbours(
        &self,
        ccd: &mut Ccd<'_>,
        path: &SweptPath,
        now: f64,
        relevance: impl Fn(&Ccd<'_>, &Entity) -> Relevance,
    ) -> Result<Vec<Solid>, Halt> {
        let (spaces, seconds, mut found) = (&ccd.globals.spaces, ccd.seconds(), Neighbours::default());
        let is_first_look = now == 0.0 && path.hits == 0 && spaces.attached_to(path.owner).is_none();
        match self.assemblies.threats_to(path.owner).filter(|_| is_first_look) {
            Some(threats) => (found.live, found.has_all_live) = (threats.clone(), true),
            None => self.index.crossing(spaces, path, now, &mut found.live),
        }
        // An assembly that has kept its envelope is out of reach of every path but one that a hit has changed.
        if path.hits > 0 {
            let parts = Vec::from_iter(found.live.iter().filter_map(|&id| self.assemblies.enveloped(id)).flatten());
            found.live.extend(parts);
        }
        let mut near = BTreeSet::from([path.frame]);
        if spaces.is_divided() {
            near.extend(spaces.proximity().near(spaces, path.frame, path_index::moving_box(path), seconds));
            near.extend(ccd.entities.get(path.owner).map(|entity| entity.space));
            // What is aboard looks for its own ship.
            near.retain(|&space| spaces.hulls_around(space).all(|hull| hull != path.owner));
            near.retain(|&space| !frames::has_coasting_hull_between(spaces, ccd.entities, path.frame, space));
        }
        near.into_iter().try_for_each(|space| self.search_space(ccd, path, (space, now), &relevance, &mut found))?;
        found.live.retain(|&id| !self.assemblies.are_one([path.owner, id]));
        Ok(found.into_solids())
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
        if !found.has_all_live {
            let live = ccd.entities.solids_along(space, &probe).map(|live| live.entity.id);
            found.live.extend(live.filter(|&id| !self.assemblies.are_one([path.owner, id])));
        }
        if contents.is_none_or(|contents| probe.enters(contents.extent).is_none()) {
            return Ok(());
        }
        found.others.extend(ccd.frozen.procgen(space).ground_may_touch(probe.extent()).then_some(Solid::Land(space)));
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
