//! Reference ellipsoids, and geodetic coordinates on them.

use glam::{DMat3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// Bowring's iteration needs two steps for the Earth, and this many at the greatest flattening.
const ITERATIONS: usize = 4;

/// The figure of a planet: an ellipsoid of revolution about +Y, centred on its space's origin. Longitude 0 is along +X,
/// and 90° east along −Z. Every platform gives the same bits.
///
/// ```
/// use farfield_shm::coords::{Ellipsoid, Geodetic};
///
/// let pole = Ellipsoid::WGS84.position(Geodetic::new(90.0, 0.0, 0.0));
/// assert!((pole.y - 6_356_752.314).abs() < 1e-3);
/// ```
#[doc(alias("spheroid", "datum"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ellipsoid {
    /// The equatorial radius, in metres.
    pub radius: f64,
    /// The fraction by which the polar radius is shorter. It is 0 for a sphere.
    pub flattening: f64,
}

/// A place on an [`Ellipsoid`]. In JSON it is `[latitude, longitude, height]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 3]", into = "[f64; 3]")]
pub struct Geodetic {
    /// Degrees north of the equator.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres above the ellipsoid, along its normal.
    pub height: f64,
}

impl Ellipsoid {
    /// The Earth, as GPS and most maps have it.
    pub const WGS84: Self = Self { radius: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };

    /// The greatest flattening that conversions are exact for. Saturn's is 0.098.
    pub const MAX_FLATTENING: f64 = 0.2;

    /// Returns the distance from the centre to a pole.
    pub fn polar_radius(self) -> f64 {
        self.radius * (1.0 - self.flattening)
    }

    /// Returns the position of a place.
    pub fn position(self, place: Geodetic) -> DVec3 {
        self.point(place.up(), place.height)
    }

    /// Returns the place at a position. Its longitude is from −180 to 180.
    pub fn geodetic(self, position: DVec3) -> Geodetic {
        let (height, up) = self.height_and_up(position);
        Geodetic::facing(up, height)
    }

    /// Returns the position that is `height` metres above the point whose unit normal is `up`.
    pub fn point(self, up: DVec3, height: f64) -> DVec3 {
        let across = self.prime_vertical_radius(up);
        up * (DVec3::new(across, across * (1.0 - self.eccentricity_squared()), across) + height)
    }

    /// Returns the height of a position, and the unit normal of the point beneath it.
    pub fn height_and_up(self, position: DVec3) -> (f64, DVec3) {
        if self.flattening == 0.0 {
            return (position.length() - self.radius, position.normalize_or(DVec3::Y));
        }
        let (outward, ratio) = (position.with_y(0.0), 1.0 - self.flattening);
        let (point, focal) = (DVec2::new(outward.length(), position.y), self.radius * self.eccentricity_squared());
        // The cosine and sine of the latitude.
        let mut normal = DVec2::new(point.x * ratio * ratio, point.y).normalize_or(DVec2::Y);
        for _ in 0..ITERATIONS {
            let reduced = DVec2::new(normal.x, normal.y * ratio).normalize();
            let centre_of_curvature = reduced * reduced * reduced * DVec2::new(focal, -focal / ratio);
            let toward = point - centre_of_curvature;
            normal = toward.with_x(toward.x.max(0.0)).normalize_or(DVec2::Y);
        }
        let up = outward.normalize_or(DVec3::X) * normal.x + DVec3::Y * normal.y;
        (point.dot(normal) - self.radius * self.radius / self.prime_vertical_radius(up), up)
    }

    /// Returns the radii of curvature toward the east and toward the north, at the point whose unit normal is `up`.
    pub fn curvature_radii(self, up: DVec3) -> DVec2 {
        let across = self.prime_vertical_radius(up);
        let relative = across / self.radius;
        DVec2::new(across, across * relative * relative * (1.0 - self.eccentricity_squared()))
    }

    fn eccentricity_squared(self) -> f64 {
        self.flattening * (2.0 - self.flattening)
    }

    fn prime_vertical_radius(self, up: DVec3) -> f64 {
        self.radius / (1.0 - self.eccentricity_squared() * up.y * up.y).sqrt()
    }
}

impl Geodetic {
    /// Returns the place at a latitude and a longitude in degrees, and a height in metres.
    pub fn new(latitude: f64, longitude: f64, height: f64) -> Self {
        Self { latitude, longitude, height }
    }

    /// Returns the place at a height whose unit up direction is `up`.
    pub fn facing(up: DVec3, height: f64) -> Self {
        let latitude = libm::atan2(up.y, up.with_y(0.0).length()).to_degrees();
        Self { latitude, longitude: libm::atan2(0.0 - up.z, up.x).to_degrees(), height }
    }

    /// Returns the unit direction that is up here, which is the ellipsoid's normal.
    pub fn up(self) -> DVec3 {
        let (sin_latitude, cos_latitude) = libm::sincos(self.latitude.to_radians());
        let (sin, cos) = libm::sincos(self.longitude.to_radians());
        DVec3::new(cos_latitude * cos, sin_latitude, -cos_latitude * sin)
    }

    /// Returns the matrix whose columns are the unit directions east, north and up. At a pole they are those of the
    /// place's meridian.
    #[doc(alias = "enu")]
    pub fn east_north_up(self) -> DMat3 {
        let (sin, cos) = libm::sincos(self.longitude.to_radians());
        let (east, up) = (DVec3::new(-sin, 0.0, -cos), self.up());
        DMat3::from_cols(east, up.cross(east), up)
    }

    /// Returns the rotation of something that stands level here and faces north: its +X is east, +Y is up and −Z is
    /// north. A yaw after this rotation is a compass heading.
    pub fn level(self) -> DQuat {
        let DMat3 { x_axis: east, y_axis: north, z_axis: up } = self.east_north_up();
        DQuat::from_mat3(&DMat3::from_cols(east, up, -north)).normalize()
    }

    /// Returns the compass heading of a direction here: degrees clockwise from north, from 0 up to 360.
    pub fn heading(self, direction: DVec3) -> f64 {
        let local = self.east_north_up().transpose() * direction;
        (libm::atan2(local.x, local.y).to_degrees() + 360.0) % 360.0
    }
}

impl From<[f64; 3]> for Geodetic {
    fn from([latitude, longitude, height]: [f64; 3]) -> Self {
        Self { latitude, longitude, height }
    }
}

impl From<Geodetic> for [f64; 3] {
    fn from(place: Geodetic) -> Self {
        [place.latitude, place.longitude, place.height]
    }
}
