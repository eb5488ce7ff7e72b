//! The keys of an entity, in each of the tables that describe one, and of the tables nested in it.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{
    CONVENTION, FRACTION, Key, ONE_OR_THREE, ONE_OR_TWO, PAIR, QUATERNION, VECTOR, ValueType, tables, words,
};
use super::earth::GEODETIC;
use super::equipment::*;
use super::fluid::WaterKey;
use crate::content::{Body, Collider, LightKind};
use crate::limits::MAX_LAYER;

pub(in crate::content) const BODIES: [(&str, Body); 5] = [
    ("fixed", Body::Fixed),
    ("dynamic", Body::Dynamic),
    ("kinematic", Body::Kinematic),
    ("character", Body::Character),
    ("none", Body::None),
];
pub(in crate::content) const COLLIDERS: [(&str, Collider); 4] =
    [("auto", Collider::Auto), ("mesh", Collider::Mesh), ("hull", Collider::Hull), ("box", Collider::Box)];
pub(in crate::content) const LIGHT_KINDS: [(&str, LightKind); 3] =
    [("directional", LightKind::Directional), ("point", LightKind::Point), ("spot", LightKind::Spot)];

const CLIP: ValueType = Table(ClipKey::NAME);
const LAYERS: ValueType = Array(&IntegerBetween(0, MAX_LAYER));

tables! {
    /// The keys that describe one entity. The `spawn` command takes exactly these, and the next five tables share them.
    enum EntityKey = "spawn" {
        /// A name that no other entity has.
        Name = "name": Text,
        /// The template whose keys are the defaults.
        Template = "template": Text,
        /// The collision shape, which is also drawn if there is no model.
        Shape = "shape": Table(ShapeKey::NAME),
        /// The position.
        Position = "position": VECTOR,
        /// A latitude, longitude and height on the planet of the entity's space, in place of a position.
        Geodetic = "geodetic": GEODETIC,
        /// The compass heading there, in degrees.
        Heading = "heading": Number,
        /// The velocity east, north and up on the planet, in m/s, in place of a velocity.
        EnuVelocity = "enu_velocity": VECTOR,
        /// The rotation, as a quaternion: x, y, z, w.
        Rotation = "rotation": QUATERNION,
        /// Yaw, pitch and roll, in place of a rotation.
        Ypr = "ypr": VECTOR,
        /// The base colour of a shape, or a tint for a model.
        Color = "color": Color,
        /// A shape's roughness, from 0 (a mirror) to 1 (matt).
        Roughness = "roughness": FRACTION,
        /// How metallic a shape is.
        Metallic = "metallic": FRACTION,
        /// The colour that a shape glows with.
        Emissive = "emissive": Color,
        /// The path of a .gltf or .glb file.
        Model = "model": Text,
        /// The axes and units of the model file's own numbers.
        ModelConvention = "model_convention": CONVENTION,
        /// Whether the model file's own lights shine, or a factor for their intensity.
        ModelLights = "model_lights": AnyOf(&[Boolean, NonNegative]),
        /// A compound of shapes, in place of a model.
        Parts = "parts": Array(&Table(PartKey::NAME)),
        /// The model's scale.
        Scale = "scale": ONE_OR_THREE,
        /// Scales the model so that its longest side has this length, or lies between two lengths.
        Fit = "fit": ONE_OR_TWO,
        /// The model's animation clips to play.
        Animation = "animation": AnyOf(&[Boolean, Text, CLIP, Array(&AnyOf(&[Text, CLIP]))]),
        /// The kind of collider that is made from a model.
        Collider = "collider": Choice(&words(&COLLIDERS)),
        /// The width of the squares of a faint checker pattern: a power of two.
        Checker = "checker": NonNegative,
        /// Whether the entity is drawn. An invisible entity still collides.
        Visible = "visible": Boolean,
        /// A key for renderers that bring their own art.
        Asset = "asset": Text,
        /// A light at the entity.
        Light = "light": Table(LightKey::NAME),
        /// The type of rigid body.
        Body = "body": Choice(&words(&BODIES)),
        /// The linear velocity, in m/s.
        Velocity = "velocity": VECTOR,
        /// The angular velocity, in degrees a second.
        Spin = "spin": VECTOR,
        /// A constant acceleration, in m/s².
        Acceleration = "acceleration": VECTOR,
        /// The mass, in kilograms. By default the body is as dense as water.
        Mass = "mass": NonNegative,
        /// A dynamic body's centre of mass, in its local axes.
        CentreOfMass = "centre_of_mass": VECTOR,
        /// The inertia about the centre of mass, in kg·m² and local axes: three moments, or the tensor's nine numbers.
        Inertia = "inertia": AnyOf(&[VECTOR, Tuple(&Number, 9)]),
        /// The collision layers that the entity is in. The default is layer 0, where terrain is.
        Layers = "layers": LAYERS,
        /// The collision mask: the layers that the entity collides with. The default is all of them.
        CollidesWith = "collides_with": LAYERS,
        /// The coefficient of friction.
        Friction = "friction": NonNegative,
        /// The coefficient of restitution: the fraction of its speed that a bounce keeps.
        Restitution = "restitution": FRACTION,
        /// Linear damping, per second.
        Drag = "drag": NonNegative,
        /// Angular damping, per second.
        SpinDrag = "spin_drag": NonNegative,
        /// Whether the body may sleep while it is at rest.
        CanSleep = "can_sleep": Boolean,
        /// Makes the entity a trigger volume, which reports overlaps and blocks nothing.
        Sensor = "sensor": Boolean,
        /// Whether the world stays simulated around the entity.
        Observer = "observer": Boolean,
        /// The character controller's settings.
        Gait = "gait": Table(GaitKey::NAME),
        /// The radius within which a character walks about by itself.
        Wander = "wander": NonNegative,
        /// The drag coefficient times the area, in m², in every direction. By default drag follows from the shape.
        DragArea = "drag_area": NonNegative,
        /// Fills the entity's box with water.
        Water = "water": AnyOf(&[Boolean, Table(WaterKey::NAME)]),
        /// Wheels, each on its own suspension.
        Wheels = "wheels": AnyOf(&[Array(&Table(WheelKey::NAME)), Table(WheelKey::NAME)]),
        /// Wings, fins and rudders.
        Wings = "wings": AnyOf(&[Array(&Table(WingKey::NAME)), Table(WingKey::NAME)]),
        /// Rocket engines, jets and propellers.
        Thrusters = "thrusters": AnyOf(&[Array(&Table(ThrusterKey::NAME)), Table(ThrusterKey::NAME)]),
        /// A fuel tank.
        Tank = "tank": AnyOf(&[Boolean, Table(TankKey::NAME)]),
        /// Flywheels that turn the vehicle.
        ReactionWheel = "reaction_wheel": AnyOf(&[Boolean, Table(ReactionWheelKey::NAME)]),
        /// A parachute.
        Parachute = "parachute": AnyOf(&[Boolean, Table(ParachuteKey::NAME)]),
        /// Lets go of the parts that are welded to one side of the entity.
        Decoupler = "decoupler": AnyOf(&[Boolean, Table(DecouplerKey::NAME)]),
        /// A port that captures another, and welds the two.
        DockingPort = "docking_port": AnyOf(&[Boolean, Table(DockingPortKey::NAME)]),
        /// A seat that a player can board.
        Seat = "seat": AnyOf(&[Boolean, Table(SeatKey::NAME)]),
        /// The vehicle's controls at the start.
        Controls = "controls": AnyOf(&[Boolean, Table(ControlsKey::NAME)]),
        /// Gives the entity a seat, a reaction wheel and six thrusters, with which a player can hover and fly.
        Craft = "craft": AnyOf(&[Boolean, Table(CraftKey::NAME)]),
        /// The room that the entity starts in.
        Room = "room": Text,
        /// The space that the entity starts in.
        Space = "space": Text,
        /// The axes and units of this table's numbers.
        Convention = "convention": CONVENTION,
    }

    /// An `[[entity]]` table.
    enum PlacementKey = "entity", shares EntityKey Except [] {
        /// A grid of copies of the entity.
        Repeat = "repeat": Table(RepeatKey::NAME),
        /// Whether the entity is placed on the terrain or the planet.
        OnTerrain = "on_terrain": Boolean,
    }

    /// A `[template.NAME]` table.
    enum TemplateKey = "template", shares EntityKey Except [Name, Template] {}

    /// The `[player]` table.
    enum PlayerKey = "player", shares EntityKey Except [Name] {
        /// Whether the player is placed on the terrain or the planet.
        OnTerrain = "on_terrain": Boolean,
    }

    /// A `[[scatter.entity]]` table.
    enum ScatterEntityKey = "scattered", shares EntityKey Except [Name, Space] {
        /// How often this kind is chosen, relative to the others.
        Weight = "weight": NonNegative,
        /// Random variation between instances.
        Vary = "vary": Table(VaryKey::NAME),
    }

    /// One of an entity's `parts`.
    enum PartKey = "part",
        shares EntityKey Only [Template, Shape, Position, Rotation, Ypr, Color, Roughness, Metallic, Emissive] {}

    /// An entity's `repeat` table.
    enum RepeatKey = "repeat" {
        /// The number of copies along each axis.
        Count = "count": Tuple(&Integer, 3),
        /// The offset from one copy to the next. The default is the entity's size.
        Step = "step": ONE_OR_THREE,
    }

    /// A scattered entity's `vary` table.
    enum VaryKey = "vary" {
        /// The least and greatest uniform scale.
        Size = "size": PAIR,
        /// The least and greatest scale along X.
        Width = "width": PAIR,
        /// The least and greatest scale along Y.
        Height = "height": PAIR,
        /// The least and greatest scale along Z. By default it follows the width.
        Depth = "depth": PAIR,
        /// The least and greatest rotation about the vertical.
        Yaw = "yaw": PAIR,
        /// A gradient from which each instance takes its colour.
        Color = "color": Array(&Color),
    }

    /// An entity's `shape` table.
    enum ShapeKey = "shape", key_count 1 {
        /// A box with these full extents.
        Box = "box": ONE_OR_THREE,
        /// A sphere with this radius.
        Sphere = "sphere": NonNegative,
        /// An upright capsule.
        Capsule = "capsule": Table(RoundShapeKey::NAME),
        /// An upright cylinder.
        Cylinder = "cylinder": Table(RoundShapeKey::NAME),
        /// The convex hull of these points.
        Hull = "hull": Array(&VECTOR),
        /// A triangle mesh.
        Mesh = "mesh": Table(MeshKey::NAME),
    }

    /// A shape's `capsule` or `cylinder` table.
    enum RoundShapeKey = "round", requires [Radius, Height] {
        /// The radius.
        Radius = "radius": NonNegative,
        /// The full height, from end to end.
        Height = "height": NonNegative,
    }

    /// A shape's `mesh` table.
    enum MeshKey = "mesh" {
        /// The positions of the vertices.
        Vertices = "vertices": Array(&VECTOR),
        /// Vertex indices from 0, counter-clockwise from outside.
        Triangles = "triangles": Array(&Tuple(&Integer, 3)),
    }

    /// One clip of an entity's `animation`.
    enum ClipKey = "clip", requires [Clip] {
        /// The clip's name in the model.
        Clip = "clip": Text,
        /// The playback rate. A negative rate plays it backwards.
        Speed = "speed": Number,
        /// The clip's blend weight.
        Weight = "weight": FRACTION,
        /// Whether the clip repeats. Otherwise it holds its last pose.
        Loop = "loop": Boolean,
        /// The time in the clip to start from, in seconds.
        Start = "start": NonNegative,
    }

    /// An entity's `light` table.
    enum LightKey = "light" {
        /// The type of light.
        Kind = "kind": Choice(&words(&LIGHT_KINDS)),
        /// The light's colour.
        Color = "color": Color,
        /// A factor for the light's colour.
        Intensity = "intensity": NonNegative,
        /// The direction in which the light travels. It turns the entity.
        Direction = "direction": VECTOR,
        /// The distance at which the light has faded to nothing. From 1e8 m on, a point light is a sun.
        Range = "range": NonNegative,
        /// The angle from a spot light's axis within which it is at full strength.
        InnerAngle = "inner_angle": NonNegative,
        /// The angle from a spot light's axis beyond which it gives no light.
        OuterAngle = "outer_angle": NonNegative,
    }

    /// A character's `gait` table.
    enum GaitKey = "gait" {
        /// The walking speed, in m/s.
        Speed = "speed": NonNegative,
        /// The upward speed at the start of a jump, in m/s.
        JumpSpeed = "jump_speed": NonNegative,
        /// The highest step that the character walks up.
        StepHeight = "step_height": NonNegative,
        /// The steepest slope that the character stands on.
        MaxSlope = "max_slope": NonNegative,
    }

    /// An entity's `craft` table.
    enum CraftKey = "craft" {
        /// The greatest acceleration from the engines, in m/s².
        Thrust = "thrust": Positive,
        /// The greatest rate of turn, in degrees a second.
        Turn = "turn": Between(0, 720),
    }
}
