//! Callers can't tell a frozen entity from a live one, whether it is in memory, stored or not yet generated.

use farfield_sim::content::{Extent, Shape};
use farfield_sim::glam::{DQuat, Vec3};
use farfield_sim::prelude::SpaceId;
use farfield_sim::world::{Joint, Motor, PathQuery, Ray, WorldError};

use super::freezing::watched;
use super::*;

const NOBODY_WATCHES: &str = "world = { gravity = [0, 0, 0], live_radius = 50, cell_size = 64 }\n";
/// Posts 1 m wide, every 10 m from x = 1,000. They are too many to be made at once.
const POSTS: &str =
    "[[entity]]\nshape.box = 1\nposition = [1000, 0, 0]\nrepeat = { count = [100, 1, 100], step = 10 }\n";
const ROCKS: &str = "[[scatter]]\nposition = [0, 0, -5e5]\narea = 1e5\ngrid.spacing = 40\nentity.shape.sphere = 3\n";

fn ray_along_x(simulation: &mut Simulation, z: f64) -> Option<(EntityId, f64)> {
    let hit = simulation.world_mut().cast_ray(Ray::new(DVec3::Z * z, DVec3::X, 1e6)).unwrap();
    hit.map(|hit| (hit.entity, hit.distance))
}

#[test]
fn casts_and_queries_see_what_has_never_been_made_and_change_nothing() {
    let mut simulation = start::<()>(&format!("{NOBODY_WATCHES}{POSTS}"));
    let before = simulation.hash();
    let (post, distance) = ray_along_x(&mut simulation, 50.0).unwrap();
    assert_near(distance, 999.5, 1e-9);
    assert_eq!(get(&simulation, post).position(), DVec3::new(1000.0, 0.0, 50.0));
    assert_eq!(ray_along_x(&mut simulation, 55.0), None);
    let world = simulation.world_mut();
    let ball =
        world.cast_shape(&Shape::Sphere(2.0), DQuat::IDENTITY, Ray::new(DVec3::Z * 50.0, DVec3::X, 1e6)).unwrap();
    assert_near(ball.unwrap().distance, 997.5, 1e-6);
    assert_eq!(world.entities_in(SpaceId::ROOT, Extent::around(DVec3::new(1500.0, 0.0, 500.0), 12.0)).len(), 9);
    assert_eq!(
        world.entities_after(EntityId(9_990)).map(|it| it.id().0).collect::<Vec<_>>(),
        Vec::from_iter(9_991..=10_000)
    );
    assert_eq!((simulation.hash(), simulation.world().counts().live), (before, 0));
}

#[test]
fn an_entity_of_any_origin_is_changed_and_removed_by_its_id_and_stays_so() {
    let mut simulation = start::<()>(&format!("{NOBODY_WATCHES}{POSTS}{ROCKS}"));
    let spawned = spawn(&mut simulation, Spawn::sphere(1.0).at([-3e4, 0.0, 0.0]));
    run(&mut simulation, 1);
    let area = Extent::around(DVec3::new(3e4, 0.0, -5.2e5), 60.0);
    let rock = simulation.world_mut().entities_in(SpaceId::ROOT, area)[0];
    for (z, id) in [(-20.0, spawned), (-40.0, EntityId(5_555)), (-60.0, rock)] {
        // A copy has nothing in memory, and has never been told of the id.
        simulation = reopened::<()>(&simulation);
        assert!(get(&simulation, id).is_frozen());
        simulation.world_mut().set_color(id, Vec3::X).unwrap();
        simulation.world_mut().teleport(id, DVec3::new(7e3, 0.0, z), DQuat::IDENTITY).unwrap();
        run(&mut simulation, 1);
        simulation = reopened::<()>(&simulation);
        assert_eq!((get(&simulation, id).color(), get(&simulation, id).is_frozen()), (Vec3::X, true));
        assert_eq!(ray_along_x(&mut simulation, z).map(|hit| hit.0), Some(id));

        simulation.world_mut().remove(id).unwrap();
        run(&mut simulation, 1);
        simulation = reopened::<()>(&simulation);
        assert!(simulation.world().entity(id).is_none() && ray_along_x(&mut simulation, z).is_none());
        assert_eq!(simulation.world_mut().remove(id), Err(WorldError::NotLive(id)));
    }
    assert!(!simulation.world_mut().entities_in(SpaceId::ROOT, area).contains(&rock));
}

#[test]
fn a_refused_change_to_a_frozen_entity_leaves_no_trace() {
    let mut simulation = start::<()>(&format!("{NOBODY_WATCHES}{POSTS}"));
    let (mut untouched, post) = (reopened::<()>(&simulation), EntityId(77));
    assert!(simulation.world_mut().set_velocity(post, DVec3::X).unwrap_err().to_string().contains("fixed"));
    let batch = simulation.atomically(|simulation| {
        simulation.world_mut().remove(post)?;
        simulation.world_mut().remove(post)
    });
    assert!(batch.is_err() && get(&simulation, post).is_frozen());
    assert_eq!(hashes(&mut simulation, 3), hashes(&mut untouched, 3));
}

#[test]
fn frozen_joints_and_contacts_are_read_and_a_frozen_motor_starts() {
    let (mut simulation, _) = watched();
    let [door, parcel] = [3.0, 0.5].map(|y| spawn(&mut simulation, crate_at(at(3000.0, y, 0.0))));
    let hinge = Joint::Hinge { anchor: at(3000.0, 3.0, 0.0), axis: DVec3::Y, limits: None };
    let hinge = simulation.world_mut().add_joint(door, None, hinge).unwrap();
    run(&mut simulation, 120);
    let mut simulation = reopened::<()>(&simulation);
    let (world, floor) = (simulation.world(), named(&simulation, "floor"));
    assert!(get(&simulation, door).is_frozen() && get(&simulation, parcel).is_frozen());
    assert_eq!(world.joints().map(|joint| (joint.id, joint.entity)).collect::<Vec<_>>(), [(hinge, door)]);
    assert_eq!([parcel, floor].map(|id| world.touching(id).collect::<Vec<_>>()), [[floor], [parcel]]);
    simulation.world_mut().set_motor(hinge, Some(Motor::Speed { speed: 2.0, max_force: 1e6 })).unwrap();
    run(&mut simulation, 60);
    assert_near(simulation.world().joint(hinge).unwrap().position, 2.0, 0.05);
}

#[test]
fn a_ray_meets_the_nearest_solid_of_any_space_along_it() {
    let station = |name: &str, x: f64, z: f64| {
        format!(
            "[[space]]\nname = '{name}'\nposition = [{x}, 0, {z}]\nypr = [90, 0, 0]\nradius = 200\n\
             [[entity]]\nname = '{name}'\nspace = '{name}'\nshape.box = [40, 10, 2]\n"
        )
    };
    let stations = [station("far", 9e3, 0.0), station("near", 5e3, 30.0), station("aside", 2e3, 500.0)].concat();
    let mut simulation = reopened::<()>(&start::<()>(&format!("{NOBODY_WATCHES}{stations}")));
    for (z, name, distance) in [(0.0, "far", 8_999.0), (15.0, "near", 4_999.0)] {
        let (entity, found) = ray_along_x(&mut simulation, z).unwrap();
        assert_eq!(entity, named(&simulation, name));
        assert_near(found, distance, 1e-6);
    }
    // From one space to another, in the axes of the first.
    let far = simulation.world().space("far").unwrap().id();
    let toward = simulation.world().relate("root", far).unwrap();
    let ray = Ray::new(toward.position(DVec3::new(8e3, 0.0, 30.0)), toward.direction(DVec3::NEG_X), 1e4).in_space(far);
    let hit = simulation.world_mut().cast_ray(ray).unwrap().unwrap();
    assert_close(hit.point, toward.position(DVec3::new(5_001.0, 0.0, 30.0)), 1e-6);
    assert_close(hit.normal, toward.direction(DVec3::X), 1e-9);
}

#[test]
fn a_path_goes_round_a_frozen_wall_of_another_space() {
    let mut simulation = start::<()>(
        "world.live_radius = 50\n[[entity]]\nshape.box = [40, 1, 40]\nposition = [0, -0.5, 0]\n\
         [[space]]\nname = 'shed'\nposition = [0, 1.5, 0]\nypr = [90, 0, 0]\nradius = 8\n\
         [[entity]]\nspace = 'shed'\nshape.box = [10, 3, 1]",
    );
    let path = simulation.world_mut().find_path(PathQuery::new([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0])).unwrap();
    // Straight to each corner of the wall's end, and along that.
    assert!(path.shortfall.is_none() && (14.4..16.5).contains(&path.length()), "{path:?}");
}

#[test]
fn a_cast_through_too_many_generated_cells_is_refused() {
    let mut simulation = start::<()>(
        "world = { live_radius = 1, cell_size = 1 }\n[[scatter]]\ngrid.spacing = 1\nentity.shape.sphere = 0.1",
    );
    let mut cast = |reach: f64| simulation.world_mut().cast_ray(Ray::new(DVec3::new(0.5, 0.05, 0.25), DVec3::X, reach));
    assert_eq!(cast(1e3), Ok(None));
    assert!(cast(1e9).unwrap_err().to_string().contains("65536 generated cells"));
}
