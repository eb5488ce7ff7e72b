//! A scene's hierarchy of spaces: looking them up, checking their parents, and choosing their default radii.

use std::collections::BTreeMap;

use farfield_shm::coords::{GridPosition, SpaceId};
use farfield_shm::limits::{MAX_SPACE_DEPTH, MAX_SPACES};

use super::description::Scene;
use crate::content::error::{at_most, require, suggest};
use crate::content::{
    Extent, Invalid, Landscape, Movement, Oblateness, ROOT_SPACE, Settings, SpaceRef, SpaceSpec, primary_among,
};
use crate::limits::{DEFAULT_SPACE_RADIUS, MAX_COORDINATE, MIN_SIZE};

/// The terrain or the planet of each space that has either.
pub(in crate::content) type TerrainsBySpace = BTreeMap<SpaceId, Landscape>;

/// A space's default radius is this many times the reach of its contents.
const CONTENT_MARGIN: f64 = 4.0;

impl Scene {
    /// Returns the id of a space. The root is 0, and the others count from 1 in the file's order.
    pub(crate) fn space_id(&self, space: &SpaceRef) -> Option<SpaceId> {
        match space {
            SpaceRef::Id(id) => (id.0 as usize <= self.spaces.len()).then_some(*id),
            SpaceRef::Name(name) => self.spaces.iter().position(|space| space.name == *name).map(id_at),
        }
    }

    /// Returns a space's description. The root has none.
    pub(crate) fn space(&self, id: SpaceId) -> Option<&SpaceSpec> {
        self.spaces.get((id.0 as usize).checked_sub(1)?)
    }

    /// Returns the id of a space, or an error for the `key` that named it.
    pub(crate) fn find_space(&self, key: &str, space: &SpaceRef) -> Result<SpaceId, Invalid> {
        self.space_id(space).ok_or_else(|| {
            let names: Vec<_> = self.spaces.iter().map(|space| space.name.as_str()).chain([ROOT_SPACE]).collect();
            let name = space.to_string();
            Invalid::new(key, format!("is \"{name}\", and no space has that name"), suggest(&name, &names))
        })
    }

    /// Checks the oblateness of the root's mass, and returns it if there is any.
    pub(crate) fn root_oblateness(&self) -> Result<Option<Oblateness>, Invalid> {
        let Settings { gm, j2, j2_radius, .. } = self.settings;
        Oblateness::of(gm, j2, j2_radius, self.planet.as_ref()).map_err(|error| error.under("world"))
    }

    /// Opens the terrain or the planet of every space that has either.
    pub(in crate::content) fn terrains(&self) -> Result<TerrainsBySpace, Invalid> {
        let own = self.spaces.iter().map(|space| (&space.terrain, &space.planet));
        let open = |(id, (terrain, planet)): (u32, (&Option<_>, &Option<_>))| {
            Some(
                Landscape::open(terrain.as_ref(), planet.as_ref(), &self.library)
                    .transpose()?
                    .map(|land| (SpaceId(id), land)),
            )
        };
        (0..).zip([(&self.terrain, &self.planet)].into_iter().chain(own)).filter_map(open).collect()
    }

    /// Returns each space with its id and its parent's id, with parents before their children.
    pub(crate) fn spaces_in_order(&self) -> Result<Vec<(SpaceId, SpaceId, &SpaceSpec)>, Invalid> {
        at_most("space", self.spaces.len(), MAX_SPACES - 1, "tables")?;
        let parents = (0..self.spaces.len()).map(|index| self.parent_at(index).map_err(|error| at(index, error)));
        let parents = parents.collect::<Result<Vec<_>, _>>()?;
        let mut ordered = Vec::new();
        for (index, space) in self.spaces.iter().enumerate() {
            let up = |id: &SpaceId| Some(parents[id.0 as usize - 1]).filter(|&parent| parent != SpaceId::ROOT);
            let ancestry: Vec<_> = std::iter::successors(Some(id_at(index)), up).take(MAX_SPACES + 1).collect();
            // A space that only descends from a cycle isn't reported, because the spaces in the cycle are.
            if ancestry.len() <= MAX_SPACES || ancestry[1..].contains(&ancestry[0]) {
                self.check_ancestry(&ancestry).map_err(|error| at(index, error))?;
            }
            ordered.push((ancestry.len(), (id_at(index), parents[index], space)));
        }
        ordered.sort_by_key(|&(depth, _)| depth);
        Ok(ordered.into_iter().map(|(_, space)| space).collect())
    }

    fn parent_at(&self, index: usize) -> Result<SpaceId, Invalid> {
        let space = &self.spaces[index];
        let is_first = !self.spaces[..index].iter().any(|earlier| earlier.name == space.name);
        let problem = format!("is \"{}\", which an earlier space has", space.name);
        require(is_first, "name", &problem, "give each space its own name")?;
        let parent = self.find_space("parent", &space.parent)?;
        let Movement::Ride(name) = &space.motion else { return Ok(parent) };

        let unrepeated = self.placements.iter().filter(|placement| placement.repeat.is_none()).map(|it| &it.spawn);
        let Some(ridden) = unrepeated.clone().find(|spawn| spawn.name.as_ref() == Some(name)) else {
            let names: Vec<_> = unrepeated.filter_map(|spawn| spawn.name.as_deref()).collect();
            let problem = format!("is \"{name:.60}\", and no entity without `repeat` has that name");
            return Err(Invalid::new("ride", problem, suggest(name, &names)));
        };
        let is_free = !self.spaces[..index].iter().any(|earlier| earlier.motion == space.motion);
        require(is_free, "ride", "names an entity that an earlier space rides", "make that space this one's `parent`")?;
        let outside = self.find_space("ride", &ridden.space)?;
        let agrees = parent == SpaceId::ROOT || parent == outside;
        require(agrees, "parent", "is not the space of the entity that it rides", "leave it out").map(|()| outside)
    }

    /// Checks that a space and its ancestors have no cycle, and aren't nested too deeply.
    fn check_ancestry(&self, ancestry: &[SpaceId]) -> Result<(), Invalid> {
        let space = |id: SpaceId| &self.spaces[id.0 as usize - 1];
        let key = if matches!(space(ancestry[0]).motion, Movement::Ride(_)) { "ride" } else { "parent" };
        if let Some(last) = ancestry[1..].iter().position(|&id| id == ancestry[0]) {
            let names: Vec<_> = ancestry[..last + 2].iter().take(MAX_SPACE_DEPTH).map(|&id| &*space(id).name).collect();
            let problem = format!("makes a cycle: \"{}\"", names.join("\" is in \""));
            return Err(Invalid::new(key, problem, "place one of them in the root, or in another space"));
        }
        let problem = format!("nests \"{}\" {} deep", space(ancestry[0]).name, ancestry.len());
        require(
            ancestry.len() <= MAX_SPACE_DEPTH,
            key,
            &problem,
            &format!("nest spaces at most {MAX_SPACE_DEPTH} deep"),
        )
    }

    /// Checks where each space starts, and gives a radius to those that have none.
    pub(in crate::content) fn bound_spaces(&mut self, terrains: &TerrainsBySpace) -> Result<(), Invalid> {
        let (size, order) = (self.settings.cell_size, self.spaces_in_order()?);
        let gm_of = |id| self.space(id).map_or(self.settings.gm, |space| space.gm);
        let start = |&(id, parent, space): &(SpaceId, SpaceId, &SpaceSpec)| {
            Ok((
                id,
                space.start(gm_of(parent), self.settings.date, size).map_err(|error| at(id.0 as usize - 1, error))?.0,
            ))
        };
        let origins = order.iter().map(start).collect::<Result<BTreeMap<_, GridPosition>, Invalid>>()?;

        // This is the distance from each space's origin to the farthest of its contents, in metres.
        let mut reaches = vec![0.0_f64; self.spaces.len() + 1];
        let lands = terrains.iter().filter_map(|(&id, land)| Some((id, land.ground()?.extent())));
        for (id, extent) in self.extents(terrains)?.into_iter().chain(lands).filter(|(_, extent)| !extent.is_empty()) {
            reaches[id.0 as usize] = reaches[id.0 as usize].max(extent.farthest());
        }
        let mut radii = Vec::new();
        for &(id, parent, space) in order.iter().rev() {
            let ground = space.planet.as_ref().map_or(0.0, |planet| 2.0 * planet.radius);
            let (contents, distance) = (reaches[id.0 as usize].max(ground), origins[&id].metres(size).length());
            let masses = order.iter().filter(|other| other.1 == parent && space.motion == Movement::Gravity);
            let masses = masses.map(|other| ((), other.2.gm, origins[&id].to(origins[&other.0], size).length()));
            let primary = primary_among(space.gm, masses.chain([((), gm_of(parent), distance)]));
            let fitting = match &space.motion {
                Movement::Ride(ridden) => contents.max(self.radius_of(ridden)?),
                _ if space.gm > 0.0 => space.influence(primary.map(|((), gm, far)| (gm, far))).max(1.25 * contents),
                _ => DEFAULT_SPACE_RADIUS.max(CONTENT_MARGIN * contents),
            };
            let radius = space.radius.unwrap_or(fitting.clamp(MIN_SIZE, MAX_COORDINATE));
            reaches[parent.0 as usize] = reaches[parent.0 as usize].max(distance + radius);
            radii.push((id.0 as usize - 1, radius));
        }
        radii.into_iter().for_each(|(index, radius)| self.spaces[index].radius = Some(radius));
        Ok(())
    }

    fn radius_of(&self, entity: &str) -> Result<f64, Invalid> {
        let named = self.placements.iter().find(|it| it.repeat.is_none() && it.spawn.name.as_deref() == Some(entity));
        let extent = named.map(|placement| placement.spawn.extent(&self.library)).transpose()?;
        Ok(extent.filter(|extent| !extent.is_empty()).map_or(0.0, Extent::farthest))
    }
}

fn id_at(index: usize) -> SpaceId {
    SpaceId(index as u32 + 1)
}

fn at(index: usize, error: Invalid) -> Invalid {
    error.under(format_args!("space[{index}]"))
}
