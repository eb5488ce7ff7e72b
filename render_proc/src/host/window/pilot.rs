//! Who moves the camera: the simulation, or the user.

use std::sync::Arc;

use farfield_shm::kit::scene::{Backend, Input, Moment, Place, Seat, Viewpoint};
use farfield_shm::wire::control::{EntityState, Query};
use farfield_shm::wire::{EntityId, PlayerId};
use glam::DVec3;

use super::fly::FlyCamera;
use super::visit::{Target, Tether, space_after, view_of_space, view_of_thing};

/// The seconds over which velocity is averaged.
const VELOCITY_SECONDS: f64 = 0.2;

/// The metres that an entity is taken to reach, when it lies still and so is in no packet.
const USUAL_REACH: f64 = 3.0;

/// Where the user wants the camera. It is carried out at the next turn that has a packet.
#[derive(Clone, Debug)]
pub enum Visit {
    /// Stay with it, from where the camera is.
    Follow(Target),
    /// Go to the space of that name. Failing one, go to the entity of that name or id, and stay with it.
    Named(String),
    /// Go to an entity that the simulation has found, and stay with it.
    Entity(Arc<EntityState>),
    /// Go to the space that is so many on from the camera's.
    NextSpace(isize),
}

/// It belongs to the window, so it stays through every restart of the world.
#[derive(Debug, Default)]
pub struct Pilot {
    pub viewpoint: Viewpoint,
    /// In metres a second.
    pub velocity: DVec3,
    /// Absent while the simulation drives.
    pub flying: Option<FlyCamera>,
    /// Whether the user has left the game to fly.
    pub free: bool,
    /// Whether the simulation has been driving.
    driven: bool,
    /// The entity that the world's camera follows.
    follows: Option<EntityId>,
    tether: Tether,
    visit: Option<Visit>,
    /// While the simulation is being asked for an entity, its answer before.
    asking: Option<Option<Arc<EntityState>>>,
}

impl Pilot {
    /// One that first goes to the space or entity of that name, if there is a name.
    pub fn starting_at(name: Option<String>) -> Self {
        Self { visit: name.map(Visit::Named), ..Self::default() }
    }

    pub fn toggle_free(&mut self) {
        self.free = !self.free;
        self.tether.target = None;
    }

    /// Leaves the game, if the user was in it, for the free camera.
    pub fn visit(&mut self, visit: Visit) {
        self.visit = Some(visit);
    }

    /// What the camera stays with.
    pub fn target(&self) -> Option<Target> {
        self.tether.target
    }

    /// Lets go of the target, or else stays with the player's entity or the camera's space.
    pub fn toggle_follow(&mut self) {
        if self.tether.target.take().is_none() {
            let entity = self.follows.map(Target::Entity);
            self.visit(Visit::Follow(entity.unwrap_or(Target::Space(self.viewpoint.place.space))));
        }
    }

    /// Has the simulation find an entity that is to be visited, since packets carry no names.
    pub fn consult<B: Backend>(&mut self, moment: &Moment<B>, seat: &Seat) {
        let answer = &seat.standing.entity;
        if self.asking.take_if(|before| before.as_ref().map(Arc::as_ptr) != answer.as_ref().map(Arc::as_ptr)).is_some()
        {
            self.visit = answer.clone().map(Visit::Entity);
        }
        if let Some(Visit::Named(name)) = &self.visit
            && !moment.spaces.iter().any(|space| space.name() == name)
            && seat.standing.generation > 0
            && seat.session.post(Query::Get { entity: name.as_str().into() })
        {
            (self.visit, self.asking) = (None, Some(answer.clone()));
        }
    }

    /// Goes back to the camera that the world suggests.
    pub fn go_home(&mut self) {
        *self = Self { viewpoint: self.viewpoint, ..Self::default() };
    }

    pub fn steer<B: Backend>(&mut self, moment: &Moment<B>, player: PlayerId, input: &Input, seconds: f64) {
        let (tick, before) = (&moment.snapshot.tick, self.viewpoint);
        self.follows = tick.camera_for(player).map(|camera| camera.follows).filter(|&id| id != EntityId::NONE);
        let has_jumped = self.visit.take().is_some_and(|visit| self.carry_out(visit, moment));
        let had_camera = (self.driven || self.flying.is_some()) && !has_jumped;
        if let Some(viewpoint) = moment.driven(player).filter(|_| !self.free) {
            (self.viewpoint, self.flying, self.driven) = (viewpoint, None, true);
        } else {
            let start = if self.driven { before } else { tick.viewpoint_for(player) };
            let camera = self.flying.get_or_insert_with(|| FlyCamera::from(start));
            camera.viewpoint = self.tether.pull(moment, camera.viewpoint.on_grid(tick.cell_size));
            camera.orient(moment.spaces, seconds);
            camera.fly(input, seconds);
            self.viewpoint = camera.viewpoint;
        }

        let went =
            before.place.to(&self.viewpoint.place, tick.cell_size).filter(|_| had_camera && !moment.is_cut(player));
        let share = (seconds / VELOCITY_SECONDS).min(1.0);
        self.velocity = self.velocity * (1.0 - share) + went.unwrap_or_default() / seconds.max(VELOCITY_SECONDS);
        if self.velocity.length() < 1e-4 {
            self.velocity = DVec3::ZERO;
        }
    }

    /// Says whether the camera has jumped.
    fn carry_out<B: Backend>(&mut self, visit: Visit, moment: &Moment<B>) -> bool {
        let (spaces, lens) = (moment.spaces, self.viewpoint.on_grid(moment.snapshot.tick.cell_size));
        let named = |name: &str| spaces.iter().find(|space| space.name() == name).map(|space| space.id);
        let (view, target) = match visit {
            Visit::Follow(target) => {
                (self.free, self.tether) = (true, Tether::to(target));
                return false;
            }
            Visit::Entity(entity) => {
                let told = named(&entity.space).map(|space| Place { space, ..Place::default() });
                let told = told.map(|origin| (origin.moved(entity.position, lens.cell_size), USUAL_REACH));
                let found = moment.whereabouts(entity.id).map(|(place, reach)| (place, reach.into())).or(told);
                (found.map(|(place, reach)| view_of_thing(spaces, place, reach, lens)), Some(Target::Entity(entity.id)))
            }
            Visit::Named(name) => {
                let Some(id) = named(&name) else {
                    self.visit = Some(Visit::Named(name));
                    return false;
                };
                (view_of_space(moment, id, lens), None)
            }
            Visit::NextSpace(steps) => {
                (space_after(spaces, lens.place.space, steps).and_then(|id| view_of_space(moment, id, lens)), None)
            }
        };
        let Some(view) = view else { return false };
        (self.free, self.velocity) = (true, DVec3::ZERO);
        (self.flying, self.tether) = (Some(FlyCamera::from(view)), target.map(Tether::to).unwrap_or_default());
        true
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::{Cell, SpaceId};
    use farfield_shm::kit::scene::Pace;
    use farfield_shm::wire::{BlobId, Space};
    use glam::DQuat;

    use super::*;
    use crate::tests::fixtures::{Thing, World, eye, thing};
    use crate::tests::ledger::Ledger;

    /// A ship that has a space until tick 2, beside a moon with a base on it.
    fn world(ledger: &Ledger, tick: u64) -> World {
        let at = |id, parent, offset| Space { id: SpaceId(id), parent: SpaceId(parent), offset, ..Space::default() };
        let turn = DQuat::from_rotation_y(1.0);
        let moon = Space { planet_radius: 1e3, radius: 1e4, cell: Cell([1 << 50, 0, 0]), ..at(1, 0, DVec3::ZERO) };
        let base = Space { radius: 200.0, ..at(2, 1, DVec3::X * 1e3) };
        let hold = Space { rotation: turn.to_array(), ..at(3, 1, DVec3::Y * 5e3) };
        let mut spaces = vec![Space::default(), moon.named("moon"), base.named("base"), hold.named("")];
        let (space, position) = if tick < 2 { (3, DVec3::ZERO) } else { (1, DVec3::Y * 5e3) };
        spaces.truncate(if tick < 2 { 4 } else { 3 });
        let ship = thing(7, ledger.store.cube(), position + DVec3::Y * 300.0 * tick as f64);
        let mut world = World::new(tick, BlobId::NONE, &[Thing { space: SpaceId(space), ..ship }]);
        world.info.timeline = tick;
        World { spaces, ..world }
    }

    /// Turns at a tick, and says where the camera then is in the moon's space, and which way it looks.
    fn turn(pilot: &mut Pilot, ledger: &mut Ledger, tick: u64) -> [DVec3; 2] {
        ledger.receive(&world(ledger, tick), eye(DVec3::ZERO, 0.0, 0.0), 0.0).unwrap();
        let moment = ledger.playback.as_mut().unwrap().moment(0.0);
        pilot.steer(&moment, PlayerId::EVERYONE, &Input::default(), 0.0);
        let view = pilot.viewpoint.carried(moment.spaces.tree(), SpaceId(1)).unwrap();
        [view.place.position(view.cell_size), view.rotation * DVec3::NEG_Z]
    }

    #[test]
    fn it_tours_the_named_spaces_and_faces_each() {
        let (mut pilot, mut ledger) = (Pilot::default(), Ledger::new(Pace::Thorough));
        for (visit, space, middle, distance) in [
            (Visit::NextSpace(1), 1, DVec3::ZERO, 3e3),
            (Visit::NextSpace(1), 2, DVec3::X * 1e3, 120.0),
            (Visit::Named("moon".into()), 1, DVec3::ZERO, 3e3),
        ] {
            pilot.visit(visit);
            let [position, gaze] = turn(&mut pilot, &mut ledger, 0);
            assert_eq!(pilot.viewpoint.place.space, SpaceId(space));
            assert!((position + gaze * distance).distance(middle) < 1e-6, "{position} {gaze}");
        }
    }

    #[test]
    fn it_keeps_its_place_beside_an_entity_whose_space_comes_to_an_end() {
        let (mut pilot, mut ledger) = (Pilot::default(), Ledger::new(Pace::Thorough));
        pilot.visit(Visit::Named("base".into()));
        let [start, gaze] = turn(&mut pilot, &mut ledger, 0);
        pilot.visit(Visit::Follow(Target::Entity(EntityId(7))));
        for tick in 0..4 {
            let [position, now] = turn(&mut pilot, &mut ledger, tick);
            assert!(position.distance(start + DVec3::Y * 300.0 * tick as f64) < 1e-3, "{position} at {tick}");
            assert!(now.distance(gaze) < 1e-9);
        }
    }
}
