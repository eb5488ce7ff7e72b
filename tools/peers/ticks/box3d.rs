//! Box3D in double precision, with its own threads and its default settings but for sleep.

use std::time::Duration;

use boxddd_sys::ffi::*;
use glam::{DMat3, DQuat, DVec3};

use crate::scene::{Body, DENSITY, FRICTION, GRAVITY, Joint, Pose, Scene, Shape, TICK_RATE, Terrain};
use crate::{car, measure};

const SUBSTEPS: i32 = 4;

/// Whether its C was compiled as for a release. `boxddd-sys` doesn't do that by itself.
pub fn is_optimised() -> bool {
    !cfg!(debug_assertions) && option_env!("CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG"))
}

/// Owns a world, so its id and those of its bodies are valid until this is dropped.
pub struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
    dynamic: usize,
    /// The world refers to it, and doesn't copy it.
    height_field: Option<*mut b3HeightFieldData>,
}

impl Box3d {
    pub fn new(scene: &Scene, threads: u32) -> Self {
        // SAFETY: the definition starts from Box3D's default, and outlives the call.
        let world = unsafe {
            let gravity = vector(DVec3::NEG_Y * GRAVITY);
            let definition = b3WorldDef { gravity, enableSleep: false, workerCount: threads, ..b3DefaultWorldDef() };
            let world = b3CreateWorldDoublePrecision(&definition);
            assert_eq!(b3World_GetWorkerCount(world), threads as i32, "Box3D can't use so many threads");
            world
        };
        let mut this = Self { world, bodies: Vec::new(), dynamic: 0, height_field: None };
        scene.bodies.iter().for_each(|body| this.add_body(body));
        scene.joints.iter().for_each(|joint| this.add_joint(joint, &scene.bodies));
        (0..scene.bodies.len())
            .filter(|_| scene.has_wheels)
            .for_each(|car| this.add_wheels(car, scene.bodies[car].pose));
        scene.terrain.iter().for_each(|terrain| this.add_terrain(terrain));
        this
    }

    /// Runs some steps, and returns what they took and the poses after them.
    pub fn step(&mut self, ticks: u32) -> (Duration, Vec<Pose>) {
        // SAFETY: the ids are valid.
        unsafe {
            let step = |_| b3World_Step(self.world, (TICK_RATE as f32).recip(), SUBSTEPS);
            let time = measure::time(|| (0..ticks).for_each(step));
            assert_eq!(b3World_GetAwakeBodyCount(self.world) as usize, self.dynamic);
            let pose = |&body| {
                let (b3Pos { x, y, z }, b3Quat { v, s }) = (b3Body_GetPosition(body), b3Body_GetRotation(body));
                let rotation = DQuat::from_array([v.x, v.y, v.z, s].map(f64::from)).normalize();
                Pose { position: DVec3::new(x, y, z), rotation }
            };
            (time, self.bodies.iter().map(pose).collect())
        }
    }

    fn add_body(&mut self, &Body { shape, pose, is_dynamic }: &Body) {
        let type_ = if is_dynamic { b3BodyType_b3_dynamicBody } else { b3BodyType_b3_staticBody };
        let (DVec3 { x, y, z }, rotation) = (pose.position, quaternion(pose.rotation));
        // SAFETY: the ids are valid, and Box3D copies definitions, hulls and capsules.
        unsafe {
            let body = b3CreateBody(
                self.world,
                &b3BodyDef { type_, position: b3Pos { x, y, z }, rotation, ..b3DefaultBodyDef() },
            );
            match shape {
                Shape::Box(half) => {
                    let hull = b3MakeBoxHull(half.x as f32, half.y as f32, half.z as f32);
                    // The hull's header, which comes first, reaches the rest by offsets.
                    b3CreateHullShape(body, &material(), (&raw const hull).cast())
                }
                Shape::Capsule { radius, half_length } => {
                    let [center1, center2] = [-half_length, half_length].map(|end| vector(DVec3::Y * end));
                    b3CreateCapsuleShape(body, &material(), &b3Capsule { center1, center2, radius: radius as f32 })
                }
            };
            assert!(!is_dynamic || (f64::from(b3Body_GetMass(body)) / shape.mass() - 1.0).abs() < 1e-4);
            self.bodies.push(body);
        }
        self.dynamic += usize::from(is_dynamic);
    }

    fn add_joint(&mut self, joint: &Joint, bodies: &[Body]) {
        // Box3D's hinges, cones and twists are all about the Z of a joint's frame.
        let frame = |end: usize| {
            let pose = bodies[end].pose;
            let rotation = pose.rotation.inverse() * DQuat::from_rotation_arc(DVec3::Z, joint.axis);
            b3Transform { p: vector(pose.to_local(joint.anchor)), q: quaternion(rotation) }
        };
        let ends = |default| b3JointDef {
            bodyIdA: self.bodies[joint.base],
            bodyIdB: self.bodies[joint.body],
            localFrameA: frame(joint.base),
            localFrameB: frame(joint.body),
            ..default
        };
        let [lower, upper] = joint.limits.map(|angle| angle as f32);
        // SAFETY: the ids are valid, and Box3D copies definitions.
        unsafe {
            if let Some(cone) = joint.cone {
                let mut ball = b3DefaultSphericalJointDef();
                (ball.base, ball.enableConeLimit, ball.coneAngle) = (ends(ball.base), true, cone as f32);
                (ball.enableTwistLimit, ball.lowerTwistAngle, ball.upperTwistAngle) = (true, lower, upper);
                b3CreateSphericalJoint(self.world, &ball);
            } else {
                let mut hinge = b3DefaultRevoluteJointDef();
                (hinge.base, hinge.enableLimit, hinge.lowerAngle, hinge.upperAngle) =
                    (ends(hinge.base), true, lower, upper);
                b3CreateRevoluteJoint(self.world, &hinge);
            }
        }
    }

    /// Each wheel is a ball on a wheel joint.
    fn add_wheels(&mut self, car: usize, pose: Pose) {
        // The suspension moves along the X of a joint's frame, and the axle is its Z.
        let q = quaternion(DQuat::from_mat3(&DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X)));
        for (hub, steer) in car::WHEELS {
            let (DVec3 { x, y, z }, type_) = (pose.to_world(hub), b3BodyType_b3_dynamicBody);
            let ball = b3Sphere { center: vector(DVec3::ZERO), radius: car::RADIUS as f32 };
            // SAFETY: the ids are valid, and Box3D copies definitions and spheres.
            unsafe {
                let body =
                    b3BodyDef { type_, position: b3Pos { x, y, z }, allowFastRotation: true, ..b3DefaultBodyDef() };
                let (wheel, default) = (b3CreateBody(self.world, &body), b3DefaultWheelJointDef());
                b3CreateSphereShape(wheel, &material(), &ball);
                let [on_car, on_wheel] = [hub, DVec3::ZERO].map(|p| b3Transform { p: vector(p), q });
                let joint = b3WheelJointDef {
                    base: b3JointDef {
                        bodyIdA: self.bodies[car],
                        bodyIdB: wheel,
                        localFrameA: on_car,
                        localFrameB: on_wheel,
                        ..default.base
                    },
                    enableSuspensionSpring: true,
                    suspensionHertz: 3.0,
                    suspensionDampingRatio: 0.7,
                    enableSuspensionLimit: true,
                    lowerSuspensionLimit: 0.0,
                    upperSuspensionLimit: car::TRAVEL as f32,
                    enableSpinMotor: true,
                    maxSpinTorque: car::TORQUE as f32,
                    spinSpeed: (-car::SPEED / car::RADIUS) as f32,
                    enableSteering: steer != 0.0,
                    steeringHertz: 10.0,
                    targetSteeringAngle: -steer as f32,
                    maxSteeringTorque: 1e4,
                    ..default
                };
                b3CreateWheelJoint(self.world, &joint);
            }
        }
        self.dynamic += car::WHEELS.len();
    }

    fn add_terrain(&mut self, terrain: &Terrain) {
        let mut heights: Vec<_> = terrain.heights.iter().copied().map(f32::from).collect();
        let mut materials = vec![0; (terrain.side - 1).pow(2)];
        let definition = b3HeightFieldDef {
            heights: heights.as_mut_ptr(),
            materialIndices: materials.as_mut_ptr(),
            scale: vector(DVec3::new(terrain.spacing, terrain.scale, terrain.spacing)),
            countX: terrain.side as i32,
            countZ: terrain.side as i32,
            globalMinimumHeight: 0.0,
            globalMaximumHeight: u16::MAX.into(),
            clockwiseWinding: false,
        };
        // SAFETY: the arrays have the lengths that the counts give, and are copied. The field outlives the world.
        unsafe {
            let field = *self.height_field.insert(b3CreateHeightField(&definition));
            b3CreateHeightFieldShape(b3CreateBody(self.world, &b3DefaultBodyDef()), &material(), field);
        }
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: each is destroyed once, and the field after the world that uses it.
        unsafe {
            b3DestroyWorld(self.world);
            self.height_field.iter().for_each(|&field| b3DestroyHeightField(field));
        }
    }
}

fn material() -> b3ShapeDef {
    // SAFETY: it only returns a value.
    let mut definition = unsafe { b3DefaultShapeDef() };
    (definition.density, definition.baseMaterial.friction) = (DENSITY as f32, FRICTION as f32);
    definition
}

fn vector(DVec3 { x, y, z }: DVec3) -> b3Vec3 {
    b3Vec3 { x: x as f32, y: y as f32, z: z as f32 }
}

fn quaternion(rotation: DQuat) -> b3Quat {
    b3Quat { v: vector(rotation.xyz()), s: rotation.w as f32 }
}
