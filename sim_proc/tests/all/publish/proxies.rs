//! Views of worlds that are mostly far away.

use farfield_sim::content::{Light, Spawn};
use farfield_sim::glam::{DVec3, Vec3Swizzles};
use farfield_sim::shm::wire::control::View;

use super::{DETAIL, FAR, Show, UNLIMITED, at, simulate, vast_field, view};

/// Boxes along each side of a field 1,200 m wide.
const SIDE: u64 = 86;

fn wide_field() -> Show {
    Show::of(&vast_field(SIDE, 14.0))
}

#[test]
fn a_spectator_sees_every_far_cell_and_changes_nothing() {
    let (mut show, mut unwatched) = (wide_field(), simulate(&vast_field(SIDE, 14.0)));
    assert_eq!(show.packet(true).finest().accounted_for(), 0);
    for position in [at(600.0, 3000.0, 600.0), at(100.0, 2.0, 100.0)] {
        let view = view(position, DETAIL);
        show.views = vec![view];
        assert!(show.packet(true).is_loading());
        let picture = show.served().seen_from(&view);
        assert!(picture.is_sharp_for(&view) && !picture.proxies.is_empty());
        assert_eq!(picture.accounted_for(), SIDE * SIDE);
        assert_eq!(picture.exact.is_empty(), position.y > 1000.0, "only what is near is drawn as itself");

        show.tick();
        unwatched.tick().unwrap();
        assert_eq!((show.simulation.hash(), show.simulation.world().counts().live), (unwatched.hash(), 0));
    }
}

#[test]
fn the_coarse_level_stays_until_the_fine_one_is_there_and_the_fine_until_the_coarse() {
    let mut show = wide_field();
    show.observer(at(600.0, 0.0, 600.0));
    show.tick();
    show.views = vec![view(at(600.0, 20_000.0, 600.0), DETAIL)];
    show.served();
    let mut blurred = 0;
    for position in [at(0.0, 2.0, 0.0), at(1200.0, 2.0, 1100.0), at(600.0, 900.0, 600.0), at(-9000.0, 0.0, 0.0)] {
        let view = view(position, DETAIL);
        show.views = vec![view];
        let served = show.load(|packet| {
            let picture = packet.seen_from(&view);
            assert_eq!(picture.accounted_for(), SIDE * SIDE, "there is a hole, seen from {position}");
            blurred += u32::from(!picture.is_sharp_for(&view));
        });
        assert!(served.seen_from(&view).is_sharp_for(&view));
    }
    assert!(blurred > 0, "some packets should have come before their detail");
}

#[test]
fn detail_is_ready_along_the_path_of_a_view() {
    let (mut show, start, velocity) = (wide_field(), at(0.0, 2.0, 600.0), DVec3::X * 500.0);
    let later = view(start + velocity * 2.0, DETAIL);
    for (velocity, is_ready) in [(-velocity, false), (velocity, true)] {
        show.views = vec![View { velocity, ..view(start, DETAIL) }];
        assert_eq!(show.served().seen_from(&later).is_sharp_for(&later), is_ready);
    }
}

#[test]
fn two_views_far_apart_are_both_served() {
    let mut show = wide_field();
    let views = [view(at(0.0, 2.0, 0.0), DETAIL), view(at(1200.0, 2.0, 1200.0), DETAIL)];
    show.views = views.to_vec();
    let served = show.served();
    for view in &views {
        let picture = served.seen_from(view);
        assert!(picture.is_sharp_for(view) && picture.accounted_for() == SIDE * SIDE);
        assert!(picture.exact.iter().all(|drawn| drawn.position.distance(view.position) < 400.0));
    }
}

#[test]
fn what_a_view_draws_does_not_depend_on_where_it_has_been() {
    let view = view(at(200.0, 30.0, 300.0), DETAIL);
    let pictures = [vec![], vec![at(1000.0, 2.0, 900.0), at(0.0, 5000.0, 0.0)]].map(|detour| {
        let mut show = wide_field();
        for position in detour {
            show.views = vec![View { position, ..view }];
            show.served();
        }
        show.views = vec![view];
        let picture = show.served().seen_from(&view);
        (picture.exact, picture.coarse)
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn proxies_outlast_freezing_and_thawing_and_follow_a_change() {
    let (mut show, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let observer = show.observer(at(-500.0, 0.0, 0.0));
    show.views = vec![above];
    let before = show.served().seen_from(&above).coarse;
    for x in [300.0, 900.0] {
        show.teleport(observer, at(x, 0.0, 300.0));
        show.tick();
        assert!(show.simulation.world().counts().live > 50);
        show.load(|packet| assert!(packet.seen_from(&above).coarse == before));
    }

    let live: Vec<_> = show.simulation.world().entities().map(|entity| entity.id()).collect();
    for &id in live.iter().filter(|&&id| id != observer) {
        show.simulation.world_mut().remove(id).unwrap();
    }
    assert!(show.packet(true).seen_from(&above).coarse == before, "the stale proxies should stay meanwhile");
    let after = show.served().seen_from(&above);
    assert_eq!(after.accounted_for(), SIDE * SIDE - (live.len() as u64 - 1));
    let kept = after.coarse.iter().filter(|drawn| before.contains(drawn)).count();
    assert!(kept > before.len() / 2 && kept < before.len(), "{kept} of {} proxies were kept", before.len());
}

#[test]
fn a_large_thing_is_neither_missing_nor_doubled_while_its_proxies_are_rebuilt() {
    let (mut show, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let place = at(600.0, 20.0, 600.0);
    show.observer(place);
    show.tick();
    show.views = vec![above];
    show.served();
    let copies = |packet: &super::Published| {
        let picture = packet.seen_from(&above);
        picture.exact.iter().chain(&picture.coarse).filter(|drawn| drawn.color == [65535, 0, 0, 65535]).count()
    };
    let tower = show.spawn(Spawn::cuboid([30.0, 300.0, 30.0]).sensor().colored([1.0, 0.0, 0.0]).at(place));
    show.load(|packet| assert_eq!(copies(packet), 1));
    show.simulation.world_mut().remove(tower).unwrap();
    show.load(|packet| assert_eq!(copies(packet), 0));
}

#[test]
fn a_proxy_keeps_the_lights_that_reach_far_enough_to_see() {
    let (mut show, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let [_, floodlight] = [0.5, 100.0].map(|range| show.spawn(Spawn::light(Light::point([1.0; 3], range)).at(FAR)));
    show.tick();
    show.views = vec![above];
    let picture = show.served().seen_from(&above);
    let lamps: Vec<_> = picture.lights.iter().filter(|light| light.range > 0.0).map(|light| light.id).collect();
    assert_eq!((lamps, picture.exact.len()), (vec![floodlight], 0));
}

#[test]
fn a_proxy_with_too_many_lights_loses_the_shortest() {
    let (mut show, above) = (wide_field(), view(at(600.0, 2000.0, 600.0), DETAIL));
    let light = |longer: u8| Spawn::light(Light::point([1.0; 3], (100 + longer).into())).at(FAR);
    let spawned = Vec::from_iter((0..=32).map(|longer| show.spawn(light(longer))));
    show.tick();
    show.views = vec![above];
    let picture = show.served().seen_from(&above);
    let mut lamps = Vec::from_iter(picture.lights.iter().filter(|light| light.range > 0.0).map(|light| light.id));
    lamps.sort();
    assert_eq!(lamps, spawned[1..]);
}

#[test]
fn an_endless_world_is_shown_out_to_the_stated_horizon_wherever_the_view_goes() {
    let scene = "[world]\ncell_size = 16\nlive_radius = 20\n\
                 [[scatter]]\nposition = [0, 1, 0]\ngrid = { spacing = 8 }\n[scatter.entity]\nshape = { sphere = 1 }\n";
    let (mut show, horizon) = (Show::of(scene), 24.0 * 16.0);
    for centre in [DVec3::new(3.0, 2.0, 3.0), FAR] {
        show.views = vec![view(centre, UNLIMITED)];
        let picture = show.served().finest();
        let distances = picture.exact.iter().map(|drawn| drawn.position.xz().distance(centre.xz()));
        let within = distances.clone().filter(|&metres| metres < 0.95 * horizon).count() as f64;
        let plots = std::f64::consts::PI * (0.95 * horizon / 8.0).powi(2);
        assert!((within / plots - 1.0).abs() < 0.01, "{within} are shown of {plots}");
        assert!(distances.fold(0.0, f64::max) < 1.3 * horizon && picture.proxies.is_empty());

        let (ordinary, all) = (view(centre, DETAIL), picture.exact.len() as u64);
        show.views = vec![ordinary];
        let picture = show.served().seen_from(&ordinary);
        assert!(picture.accounted_for() == all && (picture.exact.len() as u64) < all / 10);
    }
}
