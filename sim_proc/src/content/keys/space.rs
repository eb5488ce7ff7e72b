//! The keys of a space and its orbit.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{CONVENTION, Key, ONE_OR_THREE, QUATERNION, VECTOR, tables, words};
use super::{PlanetKey, TerrainKey};
use crate::content::Movement;

pub(in crate::content) const MOTIONS: [(&str, &Movement); 3] =
    [("fixed", &Movement::Fixed), ("orbit", &Movement::Orbit), ("gravity", &Movement::Gravity)];

tables! {
    /// The keys that a scene and a command both give to a new space.
    enum SpaceKey = "space_command", requires [Name] {
        /// A name that no other space has.
        Name = "name": Text,
        /// The space that this one is placed in.
        Parent = "parent": Text,
        /// Whole cells that are added to the position.
        Cell = "cell": Tuple(&Integer, 3),
        /// The position of the space's origin in its parent.
        Position = "position": VECTOR,
        /// The linear velocity, in m/s.
        Velocity = "velocity": VECTOR,
        /// Keplerian orbital elements, in place of a position and velocity.
        Orbit = "orbit": Table(OrbitKey::NAME),
        /// A two-line element set for the space to follow, or the path of a file of one.
        Tle = "tle": AnyOf(&[Text, Array(&Text)]),
        /// The rotation, as a quaternion: x, y, z, w.
        Rotation = "rotation": QUATERNION,
        /// Yaw, pitch and roll, in place of a rotation.
        Ypr = "ypr": VECTOR,
        /// The axial tilt about X, in place of a rotation.
        Tilt = "tilt": Number,
        /// The angular velocity, in degrees a second. One number turns the space about its own vertical.
        Spin = "spin": ONE_OR_THREE,
        /// The rotation period in seconds, in place of a spin.
        Day = "day": Number,
        /// What moves the space.
        Motion = "motion": Choice(&words(&MOTIONS)),
        /// The name of an entity that the space is attached to.
        Ride = "ride": Text,
        /// The radius of the space's bounds.
        Radius = "radius": NonNegative,
        /// The gravitational parameter of a mass at the origin, in m³/s².
        Gm = "gm": NonNegative,
        /// The oblateness of that mass about +Y.
        J2 = "j2": Number,
        /// The reference radius of the oblateness. The default is the planet's.
        J2Radius = "j2_radius": NonNegative,
        /// The air that bodies feel: the Earth's, or a table.
        Air = "air": super::fluid::AIR,
        /// Uniform gravity inside the space, in m/s².
        Gravity = "gravity": VECTOR,
        /// Whether bodies inside feel the space's rotation, and the acceleration of the entity that it rides.
        FeelsAcceleration = "feels_acceleration": Boolean,
        /// Spherical terrain around the space's origin.
        Planet = "planet": Table(PlanetKey::NAME),
        /// The axes and units of this table's numbers.
        Convention = "convention": CONVENTION,
    }

    /// A `[[space]]` table.
    enum SceneSpaceKey = "space", shares SpaceKey Except [] {
        /// Height-field terrain in the space.
        Terrain = "terrain": Table(TerrainKey::NAME),
    }

    /// A space's `orbit` table.
    enum OrbitKey = "orbit" {
        /// The semi-major axis, which is negative for a hyperbola.
        SemiMajorAxis = "semi_major_axis": Number,
        /// The least distance from the parent's mass, in place of a semi-major axis.
        Periapsis = "periapsis": NonNegative,
        /// The eccentricity: 0 is a circle, 1 a parabola, and more a hyperbola.
        Eccentricity = "eccentricity": NonNegative,
        /// The inclination of the orbital plane.
        Inclination = "inclination": Number,
        /// The longitude of the ascending node.
        Node = "node": Number,
        /// The argument of periapsis.
        Argument = "argument": Number,
        /// The mean anomaly at the start.
        Anomaly = "anomaly": Number,
    }
}
