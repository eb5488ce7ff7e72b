//! The paths of one tick, and the solids along them as any frame sees them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::Ccd;
use super::fast_assemblies::FastAssemblies;
use super::path::SweptPath;
use super::path_index::PathIndex;
use crate::physics::{Motion, Pose, SweptBody};
use crate::state::Entity;
use crate::systems::frames;

/// Something that can be hit.
#[derive(Clone)]
pub(super) enum Solid {
    Live(EntityId),
    Frozen(Box<Entity>),
    Land(SpaceId),
}

/// One of two entities that may meet.
pub(super) struct Side<'a> {
    pub entity: &'a Entity,
    pub path: Cow<'a, SweptPath>,
    /// Where its path has brought it, in the frame in which the meeting is worked out.
    pub body: SweptBody,
}

/// The path of each fast body, and of each that has been hit.
pub(super) struct Paths {
    pub all: BTreeMap<EntityId, SweptPath>,
    pub assemblies: FastAssemblies,
    pub index: PathIndex,
}

impl Solid {
    pub fn id(&self) -> EntityId {
        match self {
            Self::Live(id) => *id,
            Self::Frozen(entity) => entity.id,
            Self::Land(_) => EntityId::NONE,
        }
    }

    /// A frozen entity may have thawed since it was found.
    pub fn entity<'a>(&'a self, ccd: &'a Ccd<'_>) -> Option<&'a Entity> {
        let frozen = if let Self::Frozen(entity) = self { Some(&**entity) } else { None };
        ccd.entities.get(self.id()).or(frozen)
    }
}

impl Paths {
    pub fn rebuild_index(&mut self, ccd: &Ccd<'_>) {
        let own = self.all.iter().map(|(&id, path)| (id, path));
        self.index = PathIndex::new(ccd, own.chain(self.assemblies.envelopes()));
    }

    pub fn set(&mut self, ccd: &Ccd<'_>, id: EntityId, path: SweptPath) {
        self.index.insert(&ccd.globals.spaces, id, &path);
        self.all.insert(id, path);
    }

    /// How many hits a body has had.
    pub fn hits_of(&self, id: EntityId) -> u32 {
        self.all.get(&id).map_or(0, |path| path.hits)
    }

    /// The path of a body that the solver simulates, however slow it is.
    pub fn of_body(&self, ccd: &Ccd<'_>, id: EntityId) -> Option<Cow<'_, SweptPath>> {
        self.all.get(&id).map(Cow::Borrowed).or_else(|| SweptPath::of(ccd, id).map(Cow::Owned))
    }

    /// An entity at the time `now`, as the bodies of `frame` see it from `near` some point.
    pub fn side<'a>(
        &'a self,
        ccd: &Ccd<'_>,
        entity: &'a Entity,
        frame: SpaceId,
        now: f64,
        near: Option<DVec3>,
    ) -> Option<Side<'a>> {
        let path = self.path_seen_from(ccd, entity, frame)?;
        let relation = (path.frame != frame).then(|| ccd.globals.spaces.relate(path.frame, frame));
        let body = relation.map_or_else(|| path.at(now), |relation| path.converted_at(now, &relation, near));
        Some(Side { entity, path, body })
    }

    fn path_seen_from(&self, ccd: &Ccd<'_>, entity: &Entity, frame: SpaceId) -> Option<Cow<'_, SweptPath>> {
        let (spaces, live) = (&ccd.globals.spaces, ccd.entities.live_entity(entity.id));
        let at_rest = || Some(SweptPath::at_rest(entity, live.map_or_else(|| entity.solid(), |it| it.solid.clone())?));
        // An interior that is a frame of its own has its hull for a wall.
        if let Some(interior) = spaces.attached_to(entity.id).filter(|&interior| spaces.is_within(frame, interior)) {
            let mut path = at_rest()?;
            (path.frame, path.body.motion.pose, path.body.is_dynamic) = (interior, Pose::default(), false);
            return Some(Cow::Owned(path));
        } else if live.is_some() && entity.is_movable() {
            return self.of_body(ccd, entity.id);
        }
        let path = entity.is_solid().then(at_rest)??;
        let hull =
            frames::carrier(spaces, ccd.entities, entity.space).filter(|_| !spaces.is_within(frame, entity.space));
        Some(Cow::Owned(match hull.and_then(|hull| self.of_body(ccd, hull.entity.id)) {
            Some(hull) => path.carried_by(&hull),
            None => path,
        }))
    }

    /// The body of a path at the time `now`, in the coordinates of `space`.
    pub fn body_in(&self, ccd: &Ccd<'_>, path: &SweptPath, space: SpaceId, now: f64) -> SweptBody {
        let (spaces, mut body) = (&ccd.globals.spaces, path.at(now));
        if space == path.frame {
            return body;
        }
        // The space of a hull that has been hit no longer moves as it did when the tick began.
        let hull = spaces[space].attachment().and_then(|attachment| self.all.get(&attachment.hull));
        let Some(hull) = hull.filter(|hull| hull.hits > 0 && hull.frame == path.frame).map(|hull| hull.at(now)) else {
            return path.converted_at(now, &spaces.relate(path.frame, space), None);
        };
        let (own, base) = (body.motion, hull.motion);
        let [velocity, spin] = [own.velocity - base.velocity_at(body.centre(), hull.centre()), own.spin - base.spin]
            .map(|vector| base.pose.rotation.inverse() * vector);
        body.motion = Motion { pose: base.pose.relative(own.pose), velocity, spin };
        body
    }
}
