//! The limits on a body's contacts, which can't be seen from outside but by their count.

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::shape::SharedShape;

use super::PhysicsScene;
use crate::limits::{MAX_FIXED_CONTACTS, MAX_FIXED_NEIGHBOURS, MAX_MOVING_CONTACTS, MAX_MOVING_NEIGHBOURS};
use crate::{Collider, CollisionLayers, Motion, PartRole, PartState};

fn add_box(scene: &mut PhysicsScene, role: PartRole, half: DVec3, position: DVec3) {
    let (shape, layers) =
        (SharedShape::cuboid(half.x, half.y, half.z), CollisionLayers { own: u64::MAX, meets: u64::MAX });
    scene.add_part(PartState {
        tag: scene.parts.slots.len() as u64,
        role,
        motion: Motion { pose: Pose::from_translation(position), ..Motion::default() },
        mass: shape.mass_properties(1000.0),
        force: DVec3::ZERO,
        torque: DVec3::ZERO,
        damping: [0.0; 2],
        can_sleep: true,
        collider: Some(Collider {
            shape,
            friction: 0.6,
            restitution: 0.0,
            sensor: false,
            layers,
            exclusions: None,
            ground: None,
        }),
    });
}

/// The most pairs and manifolds that any body has after a tick, and whether any were left out.
fn most(mut scene: PhysicsScene) -> (usize, usize, bool) {
    scene.tick();
    let contacts = || scene.bodies.iter().map(|(_, body)| &body.contacts);
    let (pairs, manifolds) = (contacts().map(|it| it.pairs.len()).max(), contacts().map(|it| it.manifolds.len()).max());
    (pairs.unwrap(), manifolds.unwrap(), scene.take_left_out() > 0)
}

#[test]
fn a_shape_keeps_so_many_moving_neighbours_and_contacts_and_counts_the_rest() {
    let crowd = |others: usize| {
        let mut scene = PhysicsScene::new(DVec3::ZERO, 1.0 / 60.0);
        (0..=others).for_each(|_| add_box(&mut scene, PartRole::Dynamic, DVec3::splat(0.5), DVec3::ZERO));
        most(scene)
    };
    assert_eq!(crowd(MAX_MOVING_CONTACTS), (MAX_MOVING_CONTACTS, MAX_MOVING_CONTACTS, false));
    assert_eq!(crowd(MAX_MOVING_CONTACTS + 1), (MAX_MOVING_CONTACTS + 1, MAX_MOVING_CONTACTS, true));
    assert_eq!(crowd(MAX_MOVING_NEIGHBOURS + 50), (MAX_MOVING_NEIGHBOURS, MAX_MOVING_CONTACTS, true));
}

#[test]
fn a_shape_keeps_so_many_fixed_neighbours_and_contacts_and_counts_the_rest() {
    let slab_on = |tiles: usize| {
        let mut scene = PhysicsScene::new(DVec3::ZERO, 1.0 / 60.0);
        for tile in 0..tiles {
            let place = DVec3::new((tile % 150) as f64 - 75.0, -0.5, (tile / 150) as f64 - 75.0);
            add_box(&mut scene, PartRole::Fixed, DVec3::splat(0.5), place);
        }
        add_box(&mut scene, PartRole::Dynamic, DVec3::new(80.0, 0.5, 80.0), DVec3::Y * 0.5);
        most(scene)
    };
    assert_eq!(slab_on(MAX_FIXED_CONTACTS), (MAX_FIXED_CONTACTS, MAX_FIXED_CONTACTS, false));
    assert_eq!(slab_on(MAX_FIXED_CONTACTS + 1), (MAX_FIXED_CONTACTS + 1, MAX_FIXED_CONTACTS, true));
    assert_eq!(slab_on(MAX_FIXED_NEIGHBOURS + 1), (MAX_FIXED_NEIGHBOURS, MAX_FIXED_CONTACTS, true));
}
