//! The cost of publishing is proportional to what changes and to what views need.

use std::time::Duration;

use farfield_sim::content::{Body, Spawn};

use super::{DETAIL, FAR, PublishedWorld, at, field, unbounded_field, view, wait_for};

/// Returns a world with `moving` moving spheres among `side` by `side` live, fixed boxes.
fn moving_among_static(moving: u32, side: u64) -> PublishedWorld {
    let mut fixture = PublishedWorld::of(&field(side, 2.0).replace("live_radius = 50\n", ""));
    for index in 0..moving {
        fixture.spawn(Spawn::sphere(0.5).body(Body::None).moving([0.0, 0.01, 0.0]).at(at(f64::from(index), 5.0, 0.0)));
    }
    fixture
}

#[test]
fn a_packet_grows_by_what_moves_and_not_by_what_is_static() {
    let bytes = |moving, side| moving_among_static(moving, side).tick().bytes.len();
    assert_eq!(bytes(10, 1), bytes(10, 100));
    let each = (bytes(1010, 1) - bytes(10, 1)) as f64 / 1000.0;
    assert!((64.0..66.0).contains(&each), "each takes {each} bytes");
}

#[test]
fn static_content_is_written_once_and_a_change_rewrites_only_its_path() {
    let mut fixture = moving_among_static(10, 128);
    let (root, written) = (fixture.tick().packet().info.root, fixture.blob_count());
    for _ in 0..200 {
        assert_eq!(fixture.tick().packet().info.root, root);
    }
    assert_eq!(fixture.blob_count(), written);

    fixture.spawn(Spawn::cuboid([1.0; 3]).at(at(100.0, 3.0, 100.0)));
    assert_ne!(fixture.tick().packet().info.root, root);
    let rewritten = fixture.blob_count() - written;
    assert!(written > 25 && (2..=6).contains(&rewritten), "{rewritten} of {written} blobs were written again");
}

#[test]
fn publishing_what_moves_allocates_nothing() {
    for views in [vec![], vec![view(FAR, DETAIL)]] {
        let mut fixture = moving_among_static(500, 40);
        fixture.views = views;
        let allocations = |ticks: u64, fixture: &mut PublishedWorld| {
            let count = |_| {
                fixture.simulation.tick().unwrap();
                allocation_counter::measure(|| _ = fixture.bytes(false)).count_total
            };
            (0..ticks).map(count).sum::<u64>()
        };
        assert!(allocations(1, &mut fixture) > 0, "the first packet's buffers should be counted");
        fixture.load_fully();
        assert_eq!(allocations(150, &mut fixture), 0);
    }
}

#[test]
fn without_a_view_a_large_world_shows_what_is_live_and_builds_nothing_else() {
    let mut fixture = PublishedWorld::of(&field(1000, 3.0));
    let observer = fixture.observer(at(500.0, 0.0, 500.0));
    for x in [500.0, 900.0] {
        fixture.teleport(observer, at(x, 0.0, 500.0));
        let published = fixture.tick();
        let (scene, live) = (published.finest(), fixture.simulation.world().counts().live);
        assert!(live > 1000 && !published.is_loading() && scene.proxies.is_empty());
        assert_eq!(scene.ids().len() as u64, live - 1);
    }
    assert!(fixture.blob_count() < 60, "{} blobs were written", fixture.blob_count());
}

#[test]
fn blobs_go_when_no_view_needs_them_and_those_in_use_stay() {
    let mut fixture = PublishedWorld::keeping_blobs_for(Duration::from_millis(500), &unbounded_field(60, 10.0));
    fixture.observer(FAR);
    let live = fixture.tick().finest().ids();
    let alone = fixture.blob_count();
    fixture.views = vec![view(at(300.0, 100.0, 300.0), DETAIL)];
    fixture.load_fully();
    assert!(fixture.blob_count() > alone + 100);

    fixture.views.clear();
    let last = fixture.load_fully();
    wait_for("the blobs to be collected", || (fixture.blob_count() == alone).then_some(()));
    assert_eq!(last.finest().ids(), live);
    assert_eq!(last.triangles(&last.finest().exact[0]).len(), 12);
}
