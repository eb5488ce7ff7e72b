//! Looks into the other spaces around each region's bodies, and joins the regions whose bodies could meet there.

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::{RegionSync, swept_bounds};
use crate::content::{Body, Extent};
use crate::physics::MovingBox;
use crate::state::{BodyClass, Entity, RegionId, claim_grid};
use crate::systems::mover_clusters::{self, Cluster};
use crate::systems::{assemblies, frames};

/// What the members of a cluster have in common, besides their place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ClusterKey {
    /// The hull that they are, or are welded to.
    ship: Option<EntityId>,
    is_kinematic: bool,
}

/// The colliders of other spaces that one region needs proxies of.
#[derive(Default)]
pub(super) struct Surroundings {
    /// Boxes in which it needs all that is static.
    pub areas: Vec<(SpaceId, Extent)>,
    /// Bodies that push its own and aren't pushed back.
    pub bodies: BTreeSet<EntityId>,
}

/// What one search of all regions has found.
#[derive(Default)]
struct Findings {
    /// Members that must be in one region.
    links: BTreeSet<[EntityId; 2]>,
    sleepers: BTreeSet<EntityId>,
}

impl RegionSync<'_> {
    /// Returns the surroundings of each region that must have its proxies brought up to date. If it has joined regions
    /// or woken bodies it returns nothing, and must be called again once those are in place.
    pub(super) fn search_other_spaces(&mut self) -> Option<BTreeMap<RegionId, Surroundings>> {
        let (mut all, mut findings) = (BTreeMap::new(), Findings::default());
        for id in self.regions_to_search() {
            let mut surroundings = Surroundings::default();
            for cluster in self.clusters_of(id) {
                self.search_around(id, &cluster, &mut surroundings, &mut findings);
            }
            all.insert(id, surroundings);
        }
        findings.sleepers.iter().for_each(|&id| self.entities.wake(id));
        for link in &findings.links {
            self.join(link.iter().filter_map(|id| Some(self.regions.members.get(id)?.region)).collect());
        }
        (findings.links.is_empty() && findings.sleepers.is_empty()).then_some(all)
    }

    fn regions_to_search(&mut self) -> Vec<RegionId> {
        let guests = self.regions.guests.iter().map(|id| self.regions.members[id]);
        let hosts: BTreeSet<_> = guests.clone().map(|member| member.region).collect();
        // No other region looks for a lent body in its own space, so its region looks for them even in its sleep.
        let lenders: BTreeSet<_> =
            guests.filter(|member| member.home_frame != member.region.0).map(|member| member.region).collect();
        lenders.iter().for_each(|&id| self.regions.entry(id).may_split = true);
        let (is_divided, grid) = (self.globals.spaces.is_divided(), claim_grid(self.config.settings.cell_size));
        let active = self.regions.all.iter().filter(|(id, entry)| {
            let has_proxies = entry.region.proxies().len() > 0;
            (is_divided || has_proxies)
                && entry.region.members().len() > 0
                && (entry.region.needs_step() || lenders.contains(id))
        });
        let mut active = Vec::from_iter(active.map(|(&id, entry)| {
            let claimed = entry.claims.iter().map(|claim| claim.extent(grid)).fold(Extent::EMPTY, Extent::union);
            (id, (!hosts.contains(&id) && entry.region.proxies().len() == 0).then_some(claimed))
        }));
        active.retain(|&((frame, _), claimed)| claimed.is_none_or(|claimed| self.has_other_solids_in(frame, claimed)));
        active.into_iter().map(|(id, _)| id).collect()
    }

    /// Whether any solid of another space may come into `area` of `frame`.
    fn has_other_solids_in(&mut self, frame: SpaceId, area: Extent) -> bool {
        self.areas_in_other_spaces(frame, MovingBox::still(area)).into_iter().any(|(space, area)| {
            let mut classes = [BodyClass::Fixed, BodyClass::Asleep, BodyClass::Awake].into_iter();
            self.frozen.may_have_in(space, area)
                || classes.any(|class| self.entities.solids_of_class(space, area, class).next().is_some())
        })
    }

    /// Where a box in `space` may go in each of the other spaces that it comes near.
    fn areas_in_other_spaces(&self, space: SpaceId, bounds: MovingBox) -> Vec<(SpaceId, Extent)> {
        let (spaces, seconds) = (&self.globals.spaces, self.config.tick_seconds());
        let near = spaces.proximity().near(spaces, space, bounds, 2.0 * seconds).into_iter();
        let near = near.filter(|&other| !frames::has_coasting_hull_between(spaces, self.entities, space, other));
        near.map(|other| (other, bounds.converted(&spaces.relate(space, other), seconds).look_ahead(seconds))).collect()
    }

    fn clusters_of(&self, region: RegionId) -> Vec<Cluster<ClusterKey>> {
        let (spaces, region) = (&self.globals.spaces, &self.regions.all[&region].region);
        let mut ships = BTreeMap::new();
        for hull in region.members().filter(|&id| spaces.attached_to(id).is_some()) {
            if !ships.contains_key(&hull) {
                ships.extend(
                    assemblies::weld_group(self.entities, &self.globals.joints, hull)
                        .parts
                        .iter()
                        .map(|part| (part.0, hull)),
                );
            }
            ships.insert(hull, hull);
        }
        let members = region.members().filter_map(|id| self.entities.live_entity(id)).map(|live| {
            let is_kinematic = live.entity.kind.blueprint.body == Body::Kinematic;
            (live, ClusterKey { ship: ships.get(&live.entity.id).copied(), is_kinematic })
        });
        mover_clusters::cluster(spaces, members, self.config.tick_seconds())
    }

    fn search_around(
        &mut self,
        region: RegionId,
        cluster: &Cluster<ClusterKey>,
        surroundings: &mut Surroundings,
        findings: &mut Findings,
    ) {
        let (spaces, bounds) = (&self.globals.spaces, cluster.bounds.grown(swept_bounds::MARGIN));
        let mut areas = self.areas_in_other_spaces(cluster.space, bounds);
        if cluster.space != region.0 || cluster.key.ship.is_some() {
            areas.push((cluster.space, bounds.look_ahead(self.config.tick_seconds())));
        }
        // What is aboard looks for its own ship.
        areas.retain(|&(space, _)| {
            cluster.key.ship.is_none_or(|ship| spaces.hulls_around(space).all(|hull| hull != ship))
        });
        for &(space, area) in &areas {
            self.search_bodies(region, cluster, (space, area), surroundings, findings);
            if space == region.0 || !spaces[space].contents.is_some_and(|contents| contents.overlaps(area)) {
                continue;
            }
            surroundings.areas.push((space, area));
            let hull = frames::carrier(spaces, self.entities, space).map(|hull| hull.entity.id);
            let is_apart =
                |hull: &EntityId| self.regions.members.get(hull).is_some_and(|member| member.region != region);
            findings.links.extend(hull.filter(is_apart).map(|hull| [cluster.members[0].0, hull]));
        }
        let interior = cluster
            .key
            .ship
            .filter(|&hull| cluster.members.iter().any(|it| it.0 == hull))
            .and_then(|hull| spaces.attached_to(hull));
        if let Some(interior) =
            interior.filter(|&it| spaces[it].contents.is_some() && frames::carrier(spaces, self.entities, it).is_some())
        {
            surroundings
                .areas
                .extend(areas.into_iter().filter_map(|area| Some((interior, self.exposed_part(interior, area)?))));
        }
    }

    /// Decides how a cluster meets each body that can move in an area of a space.
    fn search_bodies(
        &mut self,
        region: RegionId,
        cluster: &Cluster<ClusterKey>,
        (space, area): (SpaceId, Extent),
        surroundings: &mut Surroundings,
        findings: &mut Findings,
    ) {
        let found = self.entities.solids_of_classes(space, area, &[BodyClass::Asleep, BodyClass::Awake]);
        let (spaces, entities) = (&self.globals.spaces, &*self.entities);
        let own_hull =
            spaces.hulls_around(region.0).find(|&hull| entities.get(hull).is_some_and(|it| it.space == space));
        let own_ship = own_hull
            .filter(|_| !found.is_empty())
            .map(|hull| assemblies::weld_group(entities, &self.globals.joints, hull));
        for other in found.into_iter().filter_map(|id| entities.get(id)) {
            let member = self.regions.members.get(&other.id);
            if member.is_some_and(|member| member.region.0 == region.0) {
                continue;
            }
            // A ship whose interior has a frame of its own takes no momentum from it.
            if other.kind.blueprint.body == Body::Kinematic
                || own_ship.as_ref().is_some_and(|ship| ship.contains(other.id))
            {
                surroundings
                    .bodies
                    .extend((own_hull != Some(other.id) || !frames::is_sealed(entities, other.id)).then_some(other.id));
            } else if cluster.key.is_kinematic {
                let is_moving = |(id, _): &(EntityId, _)| entities.get(*id).is_some_and(|it| !it.motion.is_at_rest());
                findings.sleepers.extend((other.asleep && cluster.members.iter().any(is_moving)).then_some(other.id));
            } else if member.is_some() {
                findings.links.insert([cluster.members[0].0, other.id]);
            } else {
                findings.sleepers.insert(other.id);
            }
        }
    }

    /// The part of a ship's `interior` that the solids in an area outside it may touch, unless they are dynamic and so
    /// look for it themselves.
    fn exposed_part(&mut self, interior: SpaceId, (space, area): (SpaceId, Extent)) -> Option<Extent> {
        let mut obstacles = if self.frozen.may_have_in(space, area) { area } else { Extent::EMPTY };
        for class in [BodyClass::Fixed, BodyClass::Asleep, BodyClass::Awake] {
            let found = self
                .entities
                .solids_of_class(space, area, class)
                .map(|live| &live.entity)
                .filter(|it| !it.is_dynamic());
            obstacles = found.map(Entity::extent).fold(obstacles, Extent::union);
        }
        let (spaces, seconds) = (&self.globals.spaces, self.config.tick_seconds());
        let obstacles = MovingBox::still(
            Some(obstacles.intersection(area)).filter(|it| !it.is_empty())?.grown(swept_bounds::MARGIN),
        );
        Some(obstacles.converted(&spaces.relate(space, interior), seconds).look_ahead(seconds))
    }
}
