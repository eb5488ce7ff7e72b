//! Deciding, once a tick, what freezes and what thaws.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::EntityId;

use super::parcel::Contents;
use super::{Need, Parcel, Receipt, Sleeper};
use crate::world::touching::pair;
use crate::world::{Entity, Event, Halt, Span, World, WorldError};

impl World {
    /// Moves the live area with the observers, and thaws all that it has come to cover.
    pub(in crate::world) fn thaw(&mut self) -> Result<(), Halt> {
        let Some(radius) = self.settings().live_radius else { return Ok(()) };
        let observers = self.observers().flat_map(|entity| self.sightings(entity, radius)).collect();
        let Some(gained) = self.state.area.follow(observers, radius) else { return Ok(()) };
        self.may_have_strays = true;
        for (space, area) in gained {
            let spans: Vec<_> = self.frozen.spans_in(space, area).filter(|&span| self.is_live(span)).collect();
            for span in spans {
                self.frozen.remove(span).into_iter().try_for_each(|sleeper| self.wake(sleeper))?;
            }
            let pristine = self.frozen.pristine_in(space, area, usize::MAX);
            for cell in pristine.filter(|&cell| self.is_live(Span::cell(space, cell))).collect::<Vec<_>>() {
                if self.take_pristine(space, cell) {
                    self.state.events.push(Event::Thawed { space, cell, ticks: self.state.tick });
                }
            }
        }
        Ok(())
    }

    /// The entities that keep the world live: those marked so, and those of connected players.
    pub(crate) fn observers(&self) -> impl Iterator<Item = &Entity> {
        let players = self.players().filter(|player| player.is_connected()).filter_map(|player| player.observer());
        self.live.observers().chain(players).filter_map(|id| self.live.get(id).or_else(|| self.frozen.tracked(id)))
    }

    /// Nothing freezes in a space that the engine made, since that may go at any time.
    pub(crate) fn is_live(&self, span: Span) -> bool {
        self.state.area.covers(span, self.settings()) || self.state.spaces[span.space].is_made()
    }

    fn wake(&mut self, Sleeper { parcel, since }: Sleeper) -> Result<(), Halt> {
        let contents = parcel.open()?;
        let damaged = |error: WorldError| Halt::Unreadable(parcel.unreadable(error.to_string()));
        for entity in &contents.entities {
            self.audit_entity(entity).map_err(damaged)?;
            self.frozen.untrack(entity.id);
            self.revive(entity.clone());
        }
        for &((a, b), sensor) in &contents.touching {
            self.touching.insert((a, b), sensor);
        }
        for &(id, link) in &contents.joints {
            self.audit_joint((id, &link), |end| self.live.get(end).is_some()).map_err(damaged)?;
            Arc::make_mut(&mut self.state.joints).insert(id, link);
            self.regions.pending.joints.insert(id);
        }
        let Span { space, min: cell, .. } = parcel.label.span;
        self.state.events.push(Event::Thawed { space, cell, ticks: self.state.tick - since });
        Ok(())
    }

    /// Makes a pristine cell's entities live, and says whether it has any.
    pub(in crate::world) fn take_pristine(&mut self, space: SpaceId, cell: Cell) -> bool {
        let sources = self.frozen.sources(space).clone();
        let entities = sources.fill(cell, Need::Tick);
        if entities.is_empty() {
            return false;
        }
        sources.forget(cell);
        self.frozen.set_taken(
            space,
            cell,
            Some(Receipt { digest: digest_of(&*entities), counted: sources.counted_in(cell) }),
        );
        for entity in Arc::unwrap_or_clone(entities) {
            self.deepen(space, entity.position());
            self.revive(entity);
        }
        true
    }

    fn revive(&mut self, entity: Entity) {
        // Only a save that was tampered with has an entity in two places.
        if self.live.get(entity.id).is_some() {
            return;
        }
        // While it was frozen it may have stood in a region as an obstacle.
        if entity.is_movable() {
            self.disturb_place_of(&entity);
        }
        self.enter(entity);
    }

    /// Freezes each group of entities that lies wholly outside the live area.
    pub(in crate::world) fn freeze(&mut self) {
        self.may_have_strays |= self.live.take_has_new_home();
        if self.settings().live_radius.is_none() || !self.may_have_strays {
            return;
        }
        let outside: BTreeSet<_> = self.live.homes().filter(|&home| !self.is_live(home)).collect();
        self.may_have_strays = !outside.is_empty();

        let mut strays: BTreeSet<_> = outside.iter().flat_map(|&home| self.live.at_home(home)).collect();
        let mut leavers = BTreeMap::<Span, Vec<EntityId>>::new();
        while let Some(stray) = strays.pop_first() {
            let (group, span) = self.group_of(stray);
            group.iter().for_each(|member| _ = strays.remove(member));
            if let Some(span) = span.filter(|span| outside.contains(span) || !self.is_live(*span)) {
                leavers.entry(span).or_default().extend(group);
            }
        }
        let players: BTreeSet<_> = self.players().filter_map(|player| player.entity()).collect();
        leavers.into_iter().for_each(|(span, members)| self.put_to_sleep(span, &members, &players));
    }

    /// All that is joined to `first` by joints and by bodies that touch, and the cells that hold it.
    /// The search gives up, and gives no cells, once it finds a member in the live area.
    fn group_of(&self, first: EntityId) -> (BTreeSet<EntityId>, Option<Span>) {
        let is_movable = |id| self.live.get(id).is_some_and(Entity::is_movable);
        let (mut group, mut frontier, mut span) = (BTreeSet::from([first]), vec![first], None::<Span>);
        while let Some(id) = frontier.pop() {
            let Some(home) = self.live.resident(id).map(|resident| resident.home) else { continue };
            // A space can't follow a hull that has left memory.
            let must_stay = self.state.spaces.riding(id).is_some();
            if must_stay || (span.is_some_and(|span| !span.contains(home)) && self.is_live(home)) {
                return (group, None);
            }
            span = Some(span.map_or(home, |span| span.union(home)));
            let touched =
                self.touching.of(id).filter(|&(other, sensor)| sensor.is_none() && is_movable(id) && is_movable(other));
            let jointed = self.state.joints.of(id).flat_map(|(_, link)| link.ends());
            frontier.extend(touched.map(|(other, _)| other).chain(jointed).filter(|&other| group.insert(other)));
        }
        (group, span)
    }

    fn put_to_sleep(&mut self, span: Span, members: &[EntityId], players: &BTreeSet<EntityId>) {
        let mut contents = Contents::default();
        for &id in members {
            contents.joints.extend(self.take_joints_of(id));
            let Some(entity) = self.leave(id) else { continue };
            if entity.is_movable() {
                // Nothing parts, so nothing is told.
                let touched: Vec<_> = self.touching.of(id).map(|(other, sensor)| (pair(id, other), sensor)).collect();
                touched.iter().for_each(|&(pair, _)| _ = self.touching.remove(pair));
                contents.touching.extend(touched);
                self.disturb_place_of(&entity);
            }
            if entity.name.is_some() || entity.kind.blueprint.is_sun() || players.contains(&id) {
                self.frozen.track(entity.clone());
            }
            contents.entities.push(entity);
        }
        self.give_back_untouched(span, &mut contents);
        if !contents.entities.is_empty() {
            let parcel = Parcel::new(span, contents, &self.frozen.depot);
            self.frozen.insert(Sleeper { parcel, since: self.state.tick });
        }
    }

    /// Drops a cell's generated entities if they are just as the sources would make them again.
    fn give_back_untouched(&mut self, span: Span, contents: &mut Contents) {
        let Some(receipt) = self.frozen.index().receipt(span) else { return };
        let sources = self.frozen.sources(span.space).clone();
        let is_needed = |id| {
            self.frozen.tracked(id).is_some()
                || contents.joints.iter().any(|(_, link)| link.ends().any(|end| end == id))
        };
        let generated = || contents.entities.iter().filter(|entity| sources.made(entity.id));
        if digest_of(generated()) == receipt.digest && !generated().any(|entity| is_needed(entity.id)) {
            // A region that has yet to give up its claim here will ask for them again at once.
            sources.give_back(span.min, contents.entities.extract_if(.., |entity| sources.made(entity.id)).collect());
            contents.touching.retain(|&((a, b), _)| !sources.made(a) && !sources.made(b));
            self.frozen.set_taken(span.space, span.min, None);
        }
    }
}

fn digest_of<'a>(entities: impl IntoIterator<Item = &'a Entity>) -> u64 {
    entities.into_iter().map(Entity::digest).fold(0, u64::wrapping_add)
}
