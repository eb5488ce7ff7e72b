//! Chooses a viewpoint that frames a space or an entity.

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::kit::scene::{Backend, InterpolatedScene, Location, Viewpoint};
use farfield_shm::wire::{LightKind, Space, Spaces};
use glam::{DQuat, DVec3};

use super::fly::look_rotation;

/// The viewing distances for a planet and for an entity, in multiples of its radius.
const PLANET_DISTANCE: f64 = 3.0;
const ENTITY_DISTANCE: f64 = 3.5;
/// The viewing distance for a space with no planet and no orbits, in metres.
const DEFAULT_SPACE_DISTANCE: f64 = 120.0;

/// Returns the named space that is `steps` after `from` in the packet's order, wrapping around.
pub fn space_after(spaces: &Spaces, from: SpaceId, steps: isize) -> Option<SpaceId> {
    let named: Vec<_> = spaces.iter().filter(|space| !space.name().is_empty()).map(|space| space.id).collect();
    let mut ancestors = std::iter::successors(Some(from), |&id| spaces.tree().parent(id));
    let at = ancestors.find_map(|id| named.iter().position(|&other| other == id))?;
    (named.len() > 1).then(|| named[(at as isize + steps).rem_euclid(named.len() as isize) as usize])
}

/// Returns a view of a space's planet from its lit side, or else of the orbits in it, or else of its origin.
pub fn view_of_space<B: Backend>(scene: &InterpolatedScene<B>, id: SpaceId, base_view: Viewpoint) -> Option<Viewpoint> {
    let space = scene.spaces.get(id)?;
    let orbiting = scene.spaces.iter().filter(|child| child.parent == id && child.id != id);
    let mut sizes: Vec<_> =
        orbiting.filter_map(|child| Some(scene.spaces.orbit(child.id)?.position.length())).collect();
    sizes.sort_by(f64::total_cmp);
    let (distance, lift) = match sizes.get(sizes.len() / 2) {
        _ if space.planet_radius > 0.0 => (PLANET_DISTANCE * space.planet_radius, 0.25),
        Some(median) => (2.4 * median, 0.6),
        None => (DEFAULT_SPACE_DISTANCE, 0.4),
    };
    let sunward = direction_to_sun(scene, space).and_then(|toward| toward.with_y(0.0).try_normalize());
    let back = (DQuat::from_rotation_y(0.7) * sunward.unwrap_or(DVec3::Z) + DVec3::Y * lift).normalize();
    let origin = Location { space: id, ..Location::default() };
    Some(looking_at(origin, back, distance.min(0.9 * space.radius), DVec3::Y, base_view))
}

/// Returns a view, from slightly above, of an entity of the given `radius` at `location`.
pub fn view_of_entity(spaces: &Spaces, location: Location, radius: f64, base_view: Viewpoint) -> Viewpoint {
    let up = spaces
        .get(location.space)
        .and_then(|space| space.up(location.position(base_view.cell_size)))
        .unwrap_or(DVec3::Y);
    let back = DQuat::from_rotation_arc(DVec3::Y, up) * DVec3::new(0.45, 0.4, 0.8).normalize();
    looking_at(location, back, ENTITY_DISTANCE * radius.max(1e-3), up, base_view)
}

fn looking_at(at: Location, back: DVec3, distance: f64, up: DVec3, base_view: Viewpoint) -> Viewpoint {
    let location = at.translated(back * distance, base_view.cell_size);
    Viewpoint { location, rotation: look_rotation(-back, up), focus: distance as f32, ..base_view }
}

/// Returns the direction from a space's origin to the light that is brightest there.
fn direction_to_sun<B: Backend>(scene: &InterpolatedScene<B>, space: &Space) -> Option<DVec3> {
    let lights = scene.snapshot.tick.lights.iter().filter_map(|light| {
        let relation = scene.spaces.tree().relate_cells((light.space, light.cell), (space.id, Cell::default()))?;
        let (toward, brightness) = (relation.position(light.offset.as_dvec3()), f64::from(light.color.max_element()));
        if light.kind == LightKind::DIRECTIONAL {
            return Some((-relation.direction(light.direction.as_dvec3()), brightness));
        }
        (toward.length() < light.range.into()).then(|| (toward, brightness / toward.length_squared()))
    });
    lights.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(toward, _)| toward)
}
