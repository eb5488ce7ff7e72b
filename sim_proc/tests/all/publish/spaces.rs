//! Publishing of worlds with several spaces.

use farfield_sim::shm::coords::SpaceId;
use farfield_sim::shm::wire::{SpaceMotion, Spaces};

use super::*;

fn spaces_of(packet: &PublishedPacket) -> Spaces {
    let mut spaces = Spaces::default();
    spaces.read(&packet.packet());
    spaces
}

#[test]
fn static_and_moving_instances_name_their_space_and_a_moving_space_rewrites_no_blob() {
    let mut fixture = PublishedWorld::of(
        "world.gravity = [0, 0, 0]\n\
         [[space]]\nname = 'cabin'\nparent = 'ark'\nposition = [500, 0, 0]\nradius = 50\n\
         [[space]]\nname = 'ark'\nposition = [1e20, 0, 0]\nvelocity = [0, 0, 30_000]\n\
         [[entity]]\nshape.box = 1\n[[entity]]\nspace = 'ark'\nshape.box = 1\n\
         [[entity]]\nspace = 'cabin'\nshape.box = 1\nbody = 'dynamic'\nvelocity = [1, 0, 0]\n\
         [camera]\nspace = 'cabin'",
    );
    let (first, second) = (fixture.tick(), fixture.tick());
    let mut drawn: Vec<_> = second.finest().exact.iter().map(|drawn| (drawn.id.0, drawn.space.0)).collect();
    drawn.sort_unstable();
    assert_eq!(drawn, [(1, 0), (2, 2), (3, 1)]);
    assert_eq!(first.packet().info.root, second.packet().info.root);
    assert_eq!(second.packet().cameras.get(0).unwrap().space, SpaceId(1));

    let spaces = spaces_of(&second);
    assert_eq!(Vec::from_iter(spaces.iter().map(|space| space.name())), ["root", "ark", "cabin"]);
    let ark = spaces.get(SpaceId(2)).unwrap();
    assert_eq!((ark.cell.0, ark.offset.z, ark.motion), ([390_625_000_000_000_000, 0, 3], 232.0, SpaceMotion::FIXED));
}

#[test]
fn between_two_packets_a_space_is_where_a_tick_would_have_put_it_even_with_whole_orbits_between_them() {
    let scene = |warp| {
        format!(
            "world.warp = {warp}\n[[space]]\nname = 'earth'\ngm = 3.986e14\nday = 9_000\ntilt = 23\n\
             [[space]]\nname = 'station'\nparent = 'earth'\nspin = [0.1, 0.2, 0]\n\
             orbit = {{ periapsis = 7e6, eccentricity = 0.2, inclination = 50 }}"
        )
    };
    let (mut coarse, mut fine) = (PublishedWorld::of(&scene(1_200_000)), PublishedWorld::of(&scene(300_000)));
    let (earlier, later) = (spaces_of(&coarse.packet(false)), spaces_of(&coarse.tick()));
    let mut between = Spaces::default();
    for quarter in 1..=4 {
        between.interpolate(&earlier, &later, f64::from(quarter) / 4.0);
        let [drawn, truth] =
            [&between, &spaces_of(&fine.tick())].map(|all| all.tree().relate(SpaceId(2), SpaceId::ROOT).unwrap());
        assert!(drawn.translation.distance(truth.translation) < 1e-4, "{drawn:?} and {truth:?}");
        assert!(drawn.direction(DVec3::ONE).distance(truth.direction(DVec3::ONE)) < 1e-9);
    }
}

#[test]
fn a_view_in_one_space_is_served_the_terrain_of_another() {
    let mut fixture = PublishedWorld::of(
        "[[space]]\nname = 'isle'\nposition = [4.5e12, 0, 0]\nterrain = { spacing = 200 }\n\
         [[space]]\nname = 'balloon'\nparent = 'isle'\nposition = [5e7, 900, 0]\nradius = 10",
    );
    fixture.views = vec![View { space: SpaceId(2), ..view(DVec3::ZERO, 4.0) }];
    let drawn_scene = fixture.load_fully().finest();
    let tiles: Vec<_> = drawn_scene.exact.iter().chain(&drawn_scene.coarse).collect();
    assert!(!tiles.is_empty() && tiles.iter().all(|tile| tile.space == SpaceId(1)));
    assert!(tiles.iter().all(|tile| (tile.position.x - 5e7).abs() < 1e6));
}

#[test]
fn a_crate_thrown_out_of_a_spinning_ship_is_drawn_on_one_line_at_every_tick_and_between_them() {
    let mut fixture = PublishedWorld::of(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'hold'\nride = 'ship'\nradius = 3\n\
         [[entity]]\nspace = 'hold'\nshape.box = 0.2\nbody = 'dynamic'\nvelocity = [9, 0, 0]\n\
         [[entity]]\nname = 'ship'\nshape.box = 2\nbody = 'dynamic'\nvelocity = [0, 0, 400]\nspin = [0, 60, 0]",
    );
    let thrown = |packet: &PublishedPacket| {
        let (moving, size) = (packet.packet().moving, packet.packet().cell_size);
        let instances =
            moving.groups.iter().flat_map(|group| moving.instances_of(&group).iter().map(move |it| (group, it)));
        let (group, instance) = instances.into_iter().find(|(_, instance)| instance.id == EntityId(1)).unwrap();
        assert_eq!(instance.discontinuity, 0);
        (group.space, size.corner(group.cell).0 + instance.offset.as_dvec3())
    };
    let (mut earlier, mut moment, mut seen_in) = (fixture.packet(false), Spaces::default(), Vec::new());
    for tick in 0..40 {
        let later = fixture.tick();
        let in_root = |moment: &Spaces, (space, place): (SpaceId, DVec3)| {
            moment.tree().relate(space, SpaceId::ROOT).unwrap().position(place)
        };
        let [(was_in, from), (is_in, to)] = [thrown(&earlier), thrown(&later)];
        moment.interpolate(&spaces_of(&earlier), &spaces_of(&later), 0.5);
        let halfway = match was_in == is_in {
            true => in_root(&moment, (is_in, from.midpoint(to))),
            false => in_root(&spaces_of(&earlier), (was_in, from)).midpoint(in_root(&spaces_of(&later), (is_in, to))),
        };
        let line = |ticks: f64| DVec3::new(9.0, 0.0, 400.0) * (f64::from(tick) + ticks) / 60.0;
        assert!(
            halfway.distance(line(0.5)) < 1e-3 && in_root(&spaces_of(&later), (is_in, to)).distance(line(1.0)) < 1e-4
        );
        seen_in.push(is_in);
        earlier = later;
    }
    seen_in.dedup();
    assert_eq!(seen_in, [SpaceId(1), SpaceId::ROOT]);
}

#[test]
fn a_view_in_a_ships_space_that_has_just_been_replaced_keeps_its_terrain() {
    let mut fixture = PublishedWorld::of(
        "world.gravity = [0, 0, 0]\nterrain.spacing = 200\ncamera.position = [0, 100, 0]\n\
         [[entity]]\nname = 'ship'\nshape.box = 1\nbody = 'dynamic'\nobserver = true\n\
         position = [5e7, 30_000, 0]\nvelocity = [2_000, 0, 0]",
    );
    fixture.tick();
    let ship = fixture.simulation.world().find("ship").unwrap();
    let space = fixture.simulation.world().entity(ship).unwrap().stored_space();
    fixture.views = vec![View { space, ..view(DVec3::ZERO, 4.0) }];
    fixture.load_fully();
    fixture.simulation.world_mut().set_velocity(ship, DVec3::X * 900.0).unwrap();
    assert!((0..2).map(|_| spaces_of(&fixture.tick())).last().unwrap().get(space).is_none());
    let drawn_scene = fixture.load_fully().finest();
    let tiles: Vec<_> = drawn_scene.exact.iter().chain(&drawn_scene.coarse).filter(|drawn| drawn.id != ship).collect();
    assert!(!tiles.is_empty() && tiles.iter().all(|tile| (tile.position.x - 5e7).abs() < 1e7));
}
