//! Taking the free camera to an entity or a space, and keeping it with one.

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::kit::scene::{Backend, Moment, Place, Viewpoint};
use farfield_shm::wire::{EntityId, LightKind, Space, SpaceMotion, Spaces};
use glam::{DQuat, DVec3};

use super::fly::looking;

/// The radii from which a planet is seen, and those from which an entity is.
const PLANET_DISTANCE: f64 = 3.0;
const ENTITY_DISTANCE: f64 = 3.5;
/// The most metres from which a space with no planet and no orbits is seen.
const OUTPOST_DISTANCE: f64 = 120.0;
/// The camera leaves a space this many times farther out than it enters.
const STICKINESS: f64 = 1.05;

/// What the free camera stays with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Entity(EntityId),
    Space(SpaceId),
}

/// Moves a camera as its target moves, or else with whichever space it is in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tether {
    pub target: Option<Target>,
    /// Where the target was last seen, and how its space was then turned in the root.
    seen: Option<(Place, DQuat)>,
    /// The camera as it last stood in a named space. The others come and go.
    refuge: Option<Viewpoint>,
}

impl Tether {
    pub fn to(target: Target) -> Self {
        Self { target: Some(target), ..Self::default() }
    }

    pub fn pull<B: Backend>(&mut self, moment: &Moment<B>, view: Viewpoint) -> Viewpoint {
        let (spaces, tree) = (moment.spaces, moment.spaces.tree());
        let pulled = match self.target {
            Some(Target::Entity(id)) => {
                moment.whereabouts(id).and_then(|(place, _)| self.keep_with(place, spaces, view))
            }
            Some(Target::Space(id)) => view.carried(tree, id),
            None => view.carried(tree, home_of(view, spaces)),
        };
        let is_placed = |view: &Viewpoint| tree.depth(view.place.space).is_some();
        let lost = Viewpoint { place: Place { space: SpaceId::ROOT, ..view.place }, ..view };
        let view = pulled.into_iter().chain([view]).chain(self.refuge).find(is_placed).unwrap_or(lost);
        let is_unnamed = |id| spaces.get(id).is_some_and(|space| space.motion == SpaceMotion::FREE);
        let mut lineage = std::iter::successors(Some(view.place.space), |&id| tree.parent(id));
        self.refuge = lineage.find(|&id| !is_unnamed(id)).and_then(|id| view.carried(tree, id));
        view
    }

    fn keep_with(&mut self, place: Place, spaces: &Spaces, view: Viewpoint) -> Option<Viewpoint> {
        let turn = spaces.tree().relate(place.space, SpaceId::ROOT)?.rotation;
        let before = self.seen.replace((place, turn));
        let Some((offset, turned)) = before.and_then(|(was, turn)| Some((was.to(&view.place, view.cell_size)?, turn)))
        else {
            return view.carried(spaces.tree(), place.space);
        };
        let change = if place.space == view.place.space { DQuat::IDENTITY } else { turn.inverse() * turned };
        if before.is_some_and(|(was, _)| was == place) {
            return Some(view);
        }
        Some(Viewpoint {
            place: place.moved(change * offset, view.cell_size),
            rotation: change * view.rotation,
            ..view
        })
    }
}

/// The space that a camera belongs in: its own, unless it has left the bounds or entered a child's.
fn home_of(view: Viewpoint, spaces: &Spaces) -> SpaceId {
    let own = view.place.space;
    let distance = |id| {
        view.place.carried(spaces.tree(), id).map_or(f64::INFINITY, |(it, _)| it.position(view.cell_size).length())
    };
    if let Some(left) = spaces.get(own).filter(|space| distance(own) > STICKINESS * space.radius) {
        return left.parent;
    }
    let mut children = spaces.iter().filter(|space| space.parent == own && space.id != own && !space.name().is_empty());
    children.find(|child| distance(child.id) < child.radius).map_or(own, |child| child.id)
}

/// The named space that is `steps` on from `from`, in the packet's order and round again.
pub fn space_after(spaces: &Spaces, from: SpaceId, steps: isize) -> Option<SpaceId> {
    let named: Vec<_> = spaces.iter().filter(|space| !space.name().is_empty()).map(|space| space.id).collect();
    let mut lineage = std::iter::successors(Some(from), |&id| spaces.tree().parent(id));
    let at = lineage.find_map(|id| named.iter().position(|&other| other == id))?;
    (named.len() > 1).then(|| named[(at as isize + steps).rem_euclid(named.len() as isize) as usize])
}

/// A view of a space's planet from its sunny side, or of the orbits in it, or else of its middle.
pub fn view_of_space<B: Backend>(moment: &Moment<B>, id: SpaceId, lens: Viewpoint) -> Option<Viewpoint> {
    let space = moment.spaces.get(id)?;
    let orbiting = moment.spaces.iter().filter(|child| child.parent == id && child.id != id);
    let mut sizes: Vec<_> =
        orbiting.filter_map(|child| Some(moment.spaces.orbit(child.id)?.position.length())).collect();
    sizes.sort_by(f64::total_cmp);
    let (distance, lift) = match sizes.get(sizes.len() / 2) {
        _ if space.planet_radius > 0.0 => (PLANET_DISTANCE * space.planet_radius, 0.25),
        Some(median) => (2.4 * median, 0.6),
        None => (OUTPOST_DISTANCE, 0.4),
    };
    let sunward = toward_sun(moment, space).and_then(|toward| toward.with_y(0.0).try_normalize());
    let back = (DQuat::from_rotation_y(0.7) * sunward.unwrap_or(DVec3::Z) + DVec3::Y * lift).normalize();
    let origin = Place { space: id, ..Place::default() };
    Some(aimed(origin, back, distance.min(0.9 * space.radius), DVec3::Y, lens))
}

/// A view of something that reaches `reach` metres from `place`, from a little above it.
pub fn view_of_thing(spaces: &Spaces, place: Place, reach: f64, lens: Viewpoint) -> Viewpoint {
    let up = spaces.get(place.space).and_then(|space| space.up(place.position(lens.cell_size))).unwrap_or(DVec3::Y);
    let back = DQuat::from_rotation_arc(DVec3::Y, up) * DVec3::new(0.45, 0.4, 0.8).normalize();
    aimed(place, back, ENTITY_DISTANCE * reach.max(1e-3), up, lens)
}

fn aimed(at: Place, back: DVec3, distance: f64, up: DVec3, lens: Viewpoint) -> Viewpoint {
    let place = at.moved(back * distance, lens.cell_size);
    Viewpoint { place, rotation: looking(-back, up), focus: distance as f32, ..lens }
}

/// The way from a space's origin to the light that is brightest there.
fn toward_sun<B: Backend>(moment: &Moment<B>, space: &Space) -> Option<DVec3> {
    let shines = moment.snapshot.tick.lights.iter().filter_map(|light| {
        let relation = moment.spaces.tree().relate_cells((light.space, light.cell), (space.id, Cell::default()))?;
        let (toward, brightness) = (relation.position(light.offset.as_dvec3()), f64::from(light.color.max_element()));
        if light.kind == LightKind::DIRECTIONAL {
            return Some((-relation.direction(light.direction.as_dvec3()), brightness));
        }
        (toward.length() < light.range.into()).then(|| (toward, brightness / toward.length_squared()))
    });
    shines.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(toward, _)| toward)
}
