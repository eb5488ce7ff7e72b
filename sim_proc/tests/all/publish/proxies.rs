//! HLOD proxies, in worlds that are mostly far from the views.

use farfield_sim::content::{Light, Spawn};
use farfield_sim::glam::{DVec3, Vec3Swizzles};
use farfield_sim::shm::wire::control::View;

use super::{DETAIL, FAR, PublishedWorld, UNLIMITED, at, simulate, unbounded_field, view};

/// Boxes along each side of a field 1,200 m wide.
const SIDE: u64 = 86;

fn wide_field() -> PublishedWorld {
    PublishedWorld::of(&unbounded_field(SIDE, 14.0))
}

#[test]
fn a_spectator_sees_every_far_cell_and_changes_nothing() {
    let (mut fixture, mut without_views) = (wide_field(), simulate(&unbounded_field(SIDE, 14.0)));
    assert_eq!(fixture.packet(true).finest().entity_count(), 0);
    for position in [at(600.0, 3000.0, 600.0), at(100.0, 2.0, 100.0)] {
        let view = view(position, DETAIL);
        fixture.views = vec![view];
        assert!(fixture.packet(true).is_loading());
        let drawn_scene = fixture.load_fully().seen_from(&view);
        assert!(drawn_scene.is_within_tolerance(&view) && !drawn_scene.proxies.is_empty());
        assert_eq!(drawn_scene.entity_count(), SIDE * SIDE);
        assert_eq!(drawn_scene.exact.is_empty(), position.y > 1000.0, "only what is near is drawn as itself");

        fixture.tick();
        without_views.tick().unwrap();
        assert_eq!((fixture.simulation.hash(), fixture.simulation.world().counts().live), (without_views.hash(), 0));
    }
}

#[test]
fn the_coarse_level_stays_until_the_fine_one_is_there_and_the_fine_until_the_coarse() {
    let mut fixture = wide_field();
    fixture.observer(at(600.0, 0.0, 600.0));
    fixture.tick();
    fixture.views = vec![view(at(600.0, 20_000.0, 600.0), DETAIL)];
    fixture.load_fully();
    let mut blurred = 0;
    for position in [at(0.0, 2.0, 0.0), at(1200.0, 2.0, 1100.0), at(600.0, 900.0, 600.0), at(-9000.0, 0.0, 0.0)] {
        let view = view(position, DETAIL);
        fixture.views = vec![view];
        let loaded = fixture.load(|packet| {
            let drawn_scene = packet.seen_from(&view);
            assert_eq!(drawn_scene.entity_count(), SIDE * SIDE, "there is a hole, seen from {position}");
            blurred += u32::from(!drawn_scene.is_within_tolerance(&view));
        });
        assert!(loaded.seen_from(&view).is_within_tolerance(&view));
    }
    assert!(blurred > 0, "some packets should have come before their detail");
}

#[test]
fn detail_is_ready_along_the_path_of_a_view() {
    let (mut fixture, start, velocity) = (wide_field(), at(0.0, 2.0, 600.0), DVec3::X * 500.0);
    let later = view(start + velocity * 2.0, DETAIL);
    for (velocity, is_ready) in [(-velocity, false), (velocity, true)] {
        fixture.views = vec![View { velocity, ..view(start, DETAIL) }];
        assert_eq!(fixture.load_fully().seen_from(&later).is_within_tolerance(&later), is_ready);
    }
}

#[test]
fn two_views_far_apart_are_both_served() {
    let mut fixture = wide_field();
    let views = [view(at(0.0, 2.0, 0.0), DETAIL), view(at(1200.0, 2.0, 1200.0), DETAIL)];
    fixture.views = views.to_vec();
    let loaded = fixture.load_fully();
    for view in &views {
        let drawn_scene = loaded.seen_from(view);
        assert!(drawn_scene.is_within_tolerance(view) && drawn_scene.entity_count() == SIDE * SIDE);
        assert!(drawn_scene.exact.iter().all(|drawn| drawn.position.distance(view.position) < 400.0));
    }
}

#[test]
fn what_a_view_draws_does_not_depend_on_where_it_has_been() {
    let view = view(at(200.0, 30.0, 300.0), DETAIL);
    let drawn_scenes = [vec![], vec![at(1000.0, 2.0, 900.0), at(0.0, 5000.0, 0.0)]].map(|detour| {
        let mut fixture = wide_field();
        for position in detour {
            fixture.views = vec![View { position, ..view }];
            fixture.load_fully();
        }
        fixture.views = vec![view];
        let drawn_scene = fixture.load_fully().seen_from(&view);
        (drawn_scene.exact, drawn_scene.coarse)
    });
    assert!(drawn_scenes[0] == drawn_scenes[1]);
}

#[test]
fn proxies_outlast_freezing_and_thawing_and_follow_a_change() {
    let (mut fixture, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let observer = fixture.observer(at(-500.0, 0.0, 0.0));
    fixture.views = vec![above];
    let before = fixture.load_fully().seen_from(&above).coarse;
    for x in [300.0, 900.0] {
        fixture.teleport(observer, at(x, 0.0, 300.0));
        fixture.tick();
        assert!(fixture.simulation.world().counts().live > 50);
        fixture.load(|packet| assert!(packet.seen_from(&above).coarse == before));
    }

    let live: Vec<_> = fixture.simulation.world().entities().map(|entity| entity.id()).collect();
    for &id in live.iter().filter(|&&id| id != observer) {
        fixture.simulation.world_mut().remove(id).unwrap();
    }
    assert!(fixture.packet(true).seen_from(&above).coarse == before, "the stale proxies should stay meanwhile");
    let after = fixture.load_fully().seen_from(&above);
    assert_eq!(after.entity_count(), SIDE * SIDE - (live.len() as u64 - 1));
    let kept = after.coarse.iter().filter(|drawn| before.contains(drawn)).count();
    assert!(kept > before.len() / 2 && kept < before.len(), "{kept} of {} proxies were kept", before.len());
}

#[test]
fn a_large_thing_is_neither_missing_nor_doubled_while_its_proxies_are_rebuilt() {
    let (mut fixture, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let place = at(600.0, 20.0, 600.0);
    fixture.observer(place);
    fixture.tick();
    fixture.views = vec![above];
    fixture.load_fully();
    let copies = |packet: &super::PublishedPacket| {
        let drawn_scene = packet.seen_from(&above);
        drawn_scene.exact.iter().chain(&drawn_scene.coarse).filter(|drawn| drawn.color == [65535, 0, 0, 65535]).count()
    };
    let tower = fixture.spawn(Spawn::cuboid([30.0, 300.0, 30.0]).sensor().colored([1.0, 0.0, 0.0]).at(place));
    fixture.load(|packet| assert_eq!(copies(packet), 1));
    fixture.simulation.world_mut().remove(tower).unwrap();
    fixture.load(|packet| assert_eq!(copies(packet), 0));
}

#[test]
fn a_proxy_keeps_the_lights_that_reach_far_enough_to_see() {
    let (mut fixture, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let [_, floodlight] = [0.5, 100.0].map(|range| fixture.spawn(Spawn::light(Light::point([1.0; 3], range)).at(FAR)));
    fixture.tick();
    fixture.views = vec![above];
    let drawn_scene = fixture.load_fully().seen_from(&above);
    let lamps: Vec<_> = drawn_scene.lights.iter().filter(|light| light.range > 0.0).map(|light| light.id).collect();
    assert_eq!((lamps, drawn_scene.exact.len()), (vec![floodlight], 0));
}

#[test]
fn a_proxy_with_too_many_lights_loses_the_shortest() {
    let (mut fixture, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let light = |longer: u8| Spawn::light(Light::point([1.0; 3], (100 + longer).into())).at(FAR);
    let spawned = Vec::from_iter((0..=32).map(|longer| fixture.spawn(light(longer))));
    fixture.tick();
    fixture.views = vec![above];
    let drawn_scene = fixture.load_fully().seen_from(&above);
    let mut lamps = Vec::from_iter(drawn_scene.lights.iter().filter(|light| light.range > 0.0).map(|light| light.id));
    lamps.sort();
    assert_eq!(lamps, spawned[1..]);
}

#[test]
fn an_endless_world_is_shown_out_to_the_stated_horizon_wherever_the_view_goes() {
    let scene = "[world]\ncell_size = 16\nlive_radius = 20\n\
                 [[scatter]]\nposition = [0, 1, 0]\ngrid = { spacing = 8 }\n[scatter.entity]\nshape = { sphere = 1 }\n";
    let (mut fixture, horizon) = (PublishedWorld::of(scene), 24.0 * 16.0);
    for centre in [DVec3::new(3.0, 2.0, 3.0), FAR] {
        fixture.views = vec![view(centre, UNLIMITED)];
        let drawn_scene = fixture.load_fully().finest();
        let distances = drawn_scene.exact.iter().map(|drawn| drawn.position.xz().distance(centre.xz()));
        let within = distances.clone().filter(|&metres| metres < 0.95 * horizon).count() as f64;
        let plots = std::f64::consts::PI * (0.95 * horizon / 8.0).powi(2);
        assert!((within / plots - 1.0).abs() < 0.01, "{within} are shown of {plots}");
        assert!(distances.fold(0.0, f64::max) < 1.3 * horizon && drawn_scene.proxies.is_empty());

        let (ordinary, all) = (view(centre, DETAIL), drawn_scene.exact.len() as u64);
        fixture.views = vec![ordinary];
        let drawn_scene = fixture.load_fully().seen_from(&ordinary);
        assert!(drawn_scene.entity_count() == all && (drawn_scene.exact.len() as u64) < all / 10);
    }
}
