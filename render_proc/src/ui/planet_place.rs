//! The place and heading of the camera or an entity over a planet, as the HUD shows them.

use farfield_shm::coords::Geodetic;
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::Spaces;
use glam::DVec3;

use super::number_format::with_thousands;

/// Heights from this many metres are shown in kilometres.
const KILOMETRES_FROM: f64 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanetPlace {
    pub geodetic: Geodetic,
    /// Degrees clockwise from north.
    pub heading: f64,
}

impl PlanetPlace {
    /// Returns a camera's place over the planet of its space, or else of the nearest space around that which has one.
    pub fn of(viewpoint: Viewpoint, spaces: &Spaces) -> Option<Self> {
        let mut ancestors = std::iter::successors(Some(viewpoint.location.space), |&inner| spaces.tree().parent(inner));
        let (space, planet) = ancestors.find_map(|space| Some((space, spaces.ellipsoid(space)?)))?;
        let Viewpoint { location, rotation, cell_size, .. } = viewpoint.in_space(spaces.tree(), space)?;
        let (geodetic, forward) = (planet.geodetic(location.position(cell_size)), rotation * DVec3::NEG_Z);
        // A camera that looks straight down faces the top of its picture.
        let rise = forward.dot(geodetic.up());
        let facing = if rise.abs() > 0.9999 { rotation * DVec3::Y * -rise } else { forward };
        Some(Self { geodetic, heading: geodetic.heading(facing) })
    }

    /// Returns the labelled rows of a table.
    pub(super) fn rows(&self) -> [(&'static str, String); 2] {
        let Geodetic { latitude, longitude, height } = self.geodetic;
        let angle =
            |degrees: f64, sides: [char; 2]| format!("{:.6}° {}", degrees.abs(), sides[usize::from(degrees < 0.0)]);
        let (height, unit) = if height < KILOMETRES_FROM { (height, "m") } else { (height / 1000.0, "km") };
        let heading = self.heading.round() % 360.0;
        [
            ("place", format!("{}  {}", angle(latitude, ['N', 'S']), angle(longitude, ['E', 'W']))),
            ("height", format!("{} {unit}, heading {heading:03.0}°", with_thousands(height, 1))),
        ]
    }
}

#[cfg(test)]
mod tests {
    use farfield_shm::coords::{Ellipsoid, SpaceId};
    use farfield_shm::wire::Space;

    use super::*;
    use crate::tests::fixtures::{TestPacket, eye, eye_over};

    fn text(viewpoint: Viewpoint, packet: &TestPacket) -> Option<[String; 2]> {
        PlanetPlace::of(viewpoint, &packet.read_spaces()).map(|place| place.rows().map(|(_, text)| text))
    }

    #[test]
    fn a_camera_has_a_place_and_a_heading_however_steeply_it_looks() {
        let earth = TestPacket::on_planet(Ellipsoid::WGS84);
        for pitch in [0.0, 50.0, -90.0, 90.0] {
            let viewpoint = eye_over(Ellipsoid::WGS84, Geodetic::new(-33.45, -70.66, 1570.0), 75.0, pitch);
            assert_eq!(text(viewpoint, &earth).unwrap(), ["33.450000° S  70.660000° W", "1,570.0 m, heading 075°"]);
            assert_eq!(text(viewpoint, &TestPacket::of(&[])), None);
        }
    }

    #[test]
    fn a_camera_in_a_station_has_its_place_over_the_planet_that_the_station_orbits() {
        let mut earth = TestPacket::on_planet(Ellipsoid::WGS84);
        // At longitude 0, −Z is east.
        earth.spaces.push(Space { id: SpaceId(1), offset: DVec3::X * 6_778_137.0, ..Space::default() });
        let mut viewpoint = eye(DVec3::ZERO, 0.0, 0.0);
        viewpoint.location.space = SpaceId(1);
        assert_eq!(text(viewpoint, &earth).unwrap(), ["0.000000° N  0.000000° E", "400.0 km, heading 090°"]);
    }
}
