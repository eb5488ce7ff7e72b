//! A world that a test sets up and reads in axes of its own, which lie at a drawn place and attitude.

use std::f64::consts::{PI, TAU};

use farfield_sim::world::{JointId, JointView, Simulation, World};

use super::super::{get, run, spawn, start};
use super::*;

/// All that goes in or comes out is in the rig's axes, in which gravity is along −Y unless there is a slope.
pub struct Fixture {
    simulation: Simulation,
    origin: DVec3,
    world_from_rig: DQuat,
    size: f64,
    rate: f64,
}

/// A dynamic box, with what the textbook says of it.
#[derive(Clone, Copy)]
pub struct Block {
    pub id: EntityId,
    pub mass: f64,
    moments: DVec3,
}

impl Fixture {
    /// For bodies of about that size, at that tick rate.
    pub fn new(draw: &mut Draw, size: f64, rate: f64) -> Self {
        Self::sloping(draw, size, rate, 0.0)
    }

    /// Its +X points downhill, by `slope` radians.
    pub fn sloping(draw: &mut Draw, size: f64, rate: f64, slope: f64) -> Self {
        let (origin, attitude) = (place(draw, size), attitude(draw));
        let scene = format!("world.gravity = {:?}", (attitude * DVec3::NEG_Y * G).to_array());
        Self::of(&scene, origin, attitude * DQuat::from_rotation_z(-slope), size, rate)
    }

    pub fn weightless(draw: &mut Draw, size: f64, rate: f64) -> Self {
        Self::of("world.gravity = [0, 0, 0]", place(draw, size), attitude(draw), size, rate)
    }

    /// On flat terrain, with its origin where four tiles meet.
    pub fn on_terrain(draw: &mut Draw, size: f64, rate: f64, friction: f64) -> Self {
        let (origin, spacing) = (place(draw, size), (draw.log("spacing in sizes", 0.5..8.0) * size).max(1.0));
        let yaw = draw.uniform("free yaw", 0.0..TAU);
        let yaw = draw.any("yaw", &[0.0, PI / 4.0, yaw, yaw]);
        let scene = format!(
            "[terrain]\nposition = {:?}\nspacing = {spacing:?}\nfriction = {friction:?}\nnoise = {{ height = 0 }}",
            origin.to_array()
        );
        Self::of(&scene, origin, DQuat::from_rotation_y(yaw), size, rate)
    }

    fn of(scene: &str, origin: DVec3, world_from_rig: DQuat, size: f64, rate: f64) -> Self {
        let simulation = start::<()>(&format!("world.tick_rate = {rate:?}\n{scene}"));
        Self { simulation, origin, world_from_rig, size, rate }
    }

    pub fn world(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    pub fn add(&mut self, mut new: Spawn) -> EntityId {
        (new.position, new.rotation) = (self.point(new.position), self.world_from_rig * new.rotation);
        for vector in [&mut new.velocity, &mut new.spin, &mut new.acceleration] {
            *vector = self.world_from_rig * *vector;
        }
        spawn(&mut self.simulation, new)
    }

    /// A fixed box whose top is at Y = 0, `width` sizes wide.
    pub fn floor(&self, width: f64) -> Spawn {
        Spawn::cuboid(dvec3(width, 1.0, width) * self.size).at(DVec3::NEG_Y * self.size / 2.0)
    }

    pub fn add_floor(&mut self, width: f64) -> EntityId {
        self.add(self.floor(width))
    }

    pub fn add_block(&mut self, extents: DVec3, mass: f64, place: impl FnOnce(Spawn) -> Spawn) -> Block {
        let moments = (extents.length_squared() - extents * extents) * mass / 12.0;
        Block { id: self.add(place(Spawn::cuboid(extents).dynamic().mass(mass))), mass, moments }
    }

    pub fn join(&mut self, entity: EntityId, base: Option<EntityId>, mut joint: Joint) -> JointId {
        match &mut joint {
            Joint::Hinge { anchor, axis, .. } => (*anchor, *axis) = (self.point(*anchor), self.world_from_rig * *axis),
            Joint::Slider { axis, .. } => *axis = self.world_from_rig * *axis,
            Joint::Ball { anchor, axis, .. } => {
                (*anchor, *axis) = (self.point(*anchor), axis.map(|axis| self.world_from_rig * axis));
            }
            Joint::Spring { anchor, base_anchor, .. } | Joint::Rope { anchor, base_anchor, .. } => {
                (*anchor, *base_anchor) = (self.point(*anchor), self.point(*base_anchor));
            }
            _ => {}
        }
        self.world().add_joint(entity, base, joint).unwrap()
    }

    pub fn drive(&mut self, joint: JointId, motor: Motor) {
        self.world().set_motor(joint, Some(motor)).unwrap();
    }

    pub fn set_velocity(&mut self, id: EntityId, velocity: DVec3) {
        self.simulation.world_mut().set_velocity(id, self.world_from_rig * velocity).unwrap();
    }

    pub fn set_spin(&mut self, id: EntityId, spin: DVec3) {
        self.simulation.world_mut().set_spin(id, self.world_from_rig * spin).unwrap();
    }

    pub fn apply_impulse(&mut self, id: EntityId, impulse: DVec3) {
        self.simulation.world_mut().apply_impulse(id, self.world_from_rig * impulse, DVec3::ZERO).unwrap();
    }

    pub fn apply_force(&mut self, id: EntityId, force: DVec3, torque: DVec3) {
        let [force, torque] = [force, torque].map(|vector| self.world_from_rig * vector);
        self.world().apply_force(id, force, torque).unwrap();
    }

    pub fn run(&mut self, ticks: u64) -> Vec<Event> {
        run(&mut self.simulation, ticks)
    }

    /// The ticks in so many of its size's [time scales](time_scale).
    pub fn ticks(&self, time_scales: f64) -> u64 {
        (time_scales * time_scale(self.size) * self.rate).ceil() as u64
    }

    /// Runs for so many time scales, and for no fewer than 120 ticks.
    pub fn settle(&mut self, time_scales: f64) -> Vec<Event> {
        self.run(self.ticks(time_scales).max(120))
    }

    /// Runs some ticks, and returns the least and greatest that `measure` gives after any of them.
    pub fn extremes(&mut self, ticks: u64, mut measure: impl FnMut(&Self) -> f64) -> [f64; 2] {
        (0..ticks).fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], tick| {
            self.run(1);
            let value = measure(self);
            assert!(value.is_finite(), "a measure is {value} after tick {tick}");
            [least.min(value), most.max(value)]
        })
    }

    /// Since the world began.
    pub fn seconds(&self) -> f64 {
        self.simulation.world().tick_count() as f64 / self.rate
    }

    pub fn position(&self, id: EntityId) -> DVec3 {
        self.world_from_rig.inverse() * (get(&self.simulation, id).position() - self.origin)
    }

    pub fn rotation(&self, id: EntityId) -> DQuat {
        self.world_from_rig.inverse() * get(&self.simulation, id).rotation()
    }

    pub fn velocity(&self, id: EntityId) -> DVec3 {
        self.world_from_rig.inverse() * get(&self.simulation, id).velocity()
    }

    pub fn spin(&self, id: EntityId) -> DVec3 {
        self.world_from_rig.inverse() * get(&self.simulation, id).spin()
    }

    pub fn is_asleep(&self, id: EntityId) -> bool {
        get(&self.simulation, id).is_asleep()
    }

    /// The angle about `axis` that is nearest to `before`, of a body that started unturned.
    pub fn angle(&self, id: EntityId, axis: DVec3, before: f64) -> f64 {
        let rotation = self.rotation(id);
        let angle = 2.0 * rotation.xyz().dot(axis).atan2(rotation.w);
        before + (angle - before + PI).rem_euclid(TAU) - PI
    }

    pub fn joint(&self, id: JointId) -> JointView {
        let mut view = self.simulation.world().joint(id).expect("the joint is gone");
        [view.force, view.torque] = [view.force, view.torque].map(|load| self.world_from_rig.inverse() * load);
        view
    }

    pub fn momentum(&self, blocks: &[Block]) -> DVec3 {
        blocks.iter().map(|block| block.mass * self.velocity(block.id)).sum()
    }

    /// About the blocks' common centre of mass.
    pub fn angular_momentum(&self, blocks: &[Block]) -> DVec3 {
        let centre = self.centre_of_mass(blocks);
        let orbital = |block: &Block| block.mass * (self.position(block.id) - centre).cross(self.velocity(block.id));
        blocks.iter().map(|block| orbital(block) + self.spin_momentum(block)).sum()
    }

    pub fn centre_of_mass(&self, blocks: &[Block]) -> DVec3 {
        let mass: f64 = blocks.iter().map(|block| block.mass).sum();
        blocks.iter().map(|block| block.mass / mass * self.position(block.id)).sum()
    }

    pub fn kinetic_energy(&self, blocks: &[Block]) -> f64 {
        let twice = |block: &Block| {
            block.mass * self.velocity(block.id).length_squared() + self.spin(block.id).dot(self.spin_momentum(block))
        };
        blocks.iter().map(twice).sum::<f64>() / 2.0
    }

    fn spin_momentum(&self, block: &Block) -> DVec3 {
        let rotation = self.rotation(block.id);
        rotation * (block.moments * (rotation.inverse() * self.spin(block.id)))
    }

    fn point(&self, point: DVec3) -> DVec3 {
        self.origin + self.world_from_rig * point
    }
}

/// Up to 40,000 km out, or less for small bodies, so that f64 resolves a hundred-millionth of their size.
fn place(draw: &mut Draw, size: f64) -> DVec3 {
    draw.direction("bearing") * draw.log("distance", size..4e7 * size.min(1.0))
}

/// Exactly parallel faces are a case of their own, so some rigs aren't turned.
fn attitude(draw: &mut Draw) -> DQuat {
    if draw.any("turned", &[false, true, true]) { draw.rotation("attitude") } else { DQuat::IDENTITY }
}
