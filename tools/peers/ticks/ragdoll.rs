//! A person of eleven parts, 1.8 m tall and about 70 kg.

use glam::{DQuat, DVec3};

use crate::scene::{Body, Joint, Pose, Scene, Shape};

/// Adds one who stands at `feet`, faces −Z and holds both arms out.
pub fn add(scene: &mut Scene, feet: Pose) {
    let mut figure = Figure { scene, feet };
    let up = |height: f64| DVec3::Y * height;
    let pelvis = figure.block(up(1.0), DVec3::new(0.16, 0.09, 0.1));
    let chest = figure.block(up(1.3), DVec3::new(0.17, 0.19, 0.1));
    let head = figure.limb(up(1.52), up(1.8), 0.095);
    figure.join(chest, pelvis, up(1.1), DVec3::Y, Some(30.0), [-30.0, 30.0]);
    figure.join(head, chest, up(1.51), DVec3::Y, Some(40.0), [-60.0, 60.0]);
    for side in [-1.0, 1.0] {
        let [hip, knee, sole] = [0.91, 0.48, 0.0].map(|height| DVec3::new(0.09 * side, height, 0.0));
        let (thigh, shin) = (figure.limb(hip, knee, 0.075), figure.limb(knee, sole, 0.055));
        figure.join(thigh, pelvis, hip, DVec3::NEG_Y, Some(70.0), [-30.0, 30.0]);
        figure.join(shin, thigh, knee, DVec3::NEG_X, None, [0.0, 140.0]);

        let [shoulder, elbow, hand] = [0.19, 0.49, 0.88].map(|reach| DVec3::new(reach * side, 1.43, 0.0));
        let (arm, forearm) = (figure.limb(shoulder, elbow, 0.05), figure.limb(elbow, hand, 0.04));
        figure.join(arm, chest, shoulder, DVec3::X * side, Some(85.0), [-60.0, 60.0]);
        figure.join(forearm, arm, elbow, DVec3::Y * side, None, [0.0, 140.0]);
    }
}

/// Takes points and axes from the feet.
struct Figure<'a> {
    scene: &'a mut Scene,
    feet: Pose,
}

impl Figure<'_> {
    fn block(&mut self, centre: DVec3, half: DVec3) -> usize {
        self.part(Shape::Box(half), centre, DQuat::IDENTITY)
    }

    /// A capsule from tip to tip.
    fn limb(&mut self, from: DVec3, to: DVec3, radius: f64) -> usize {
        let shape = Shape::Capsule { radius, half_length: from.distance(to) / 2.0 - radius };
        self.part(shape, from.midpoint(to), DQuat::from_rotation_arc(DVec3::Y, (to - from).normalize()))
    }

    fn part(&mut self, shape: Shape, centre: DVec3, rotation: DQuat) -> usize {
        let pose = Pose { position: self.feet.to_world(centre), rotation: self.feet.rotation * rotation };
        self.scene.bodies.push(Body { shape, pose, is_dynamic: true });
        self.scene.bodies.len() - 1
    }

    /// The angles are in degrees.
    fn join(&mut self, body: usize, base: usize, anchor: DVec3, axis: DVec3, cone: Option<f64>, limits: [f64; 2]) {
        let (anchor, axis) = (self.feet.to_world(anchor), self.feet.rotation * axis);
        let (cone, limits) = (cone.map(f64::to_radians), limits.map(f64::to_radians));
        self.scene.joints.push(Joint { body, base, anchor, axis, cone, limits });
    }
}
