//! What publishing costs follows what changes, and what is looked at.

use std::time::Duration;

use farfield_sim::content::{Body, Spawn};

use super::{DETAIL, FAR, Show, at, field, vast_field, view, wait_for};

/// `moving` drifters among `side` by `side` live, fixed boxes.
fn drifters(moving: u32, side: u64) -> Show {
    let mut show = Show::of(&field(side, 2.0).replace("live_radius = 50\n", ""));
    for index in 0..moving {
        show.spawn(Spawn::sphere(0.5).body(Body::None).moving([0.0, 0.01, 0.0]).at(at(f64::from(index), 5.0, 0.0)));
    }
    show
}

#[test]
fn a_packet_grows_by_what_moves_and_not_by_what_is_still() {
    let bytes = |moving, side| drifters(moving, side).tick().bytes.len();
    assert_eq!(bytes(10, 1), bytes(10, 100));
    let each = (bytes(1010, 1) - bytes(10, 1)) as f64 / 1000.0;
    assert!((64.0..66.0).contains(&each), "each takes {each} bytes");
}

#[test]
fn still_content_is_written_once_and_a_change_rewrites_only_its_path() {
    let mut show = drifters(10, 128);
    let (root, written) = (show.tick().packet().info.root, show.blob_count());
    for _ in 0..200 {
        assert_eq!(show.tick().packet().info.root, root);
    }
    assert_eq!(show.blob_count(), written);

    show.spawn(Spawn::cuboid([1.0; 3]).at(at(100.0, 3.0, 100.0)));
    assert_ne!(show.tick().packet().info.root, root);
    let rewritten = show.blob_count() - written;
    assert!(written > 25 && (2..=6).contains(&rewritten), "{rewritten} of {written} blobs were written again");
}

#[test]
fn publishing_what_moves_allocates_nothing() {
    for views in [vec![], vec![view(FAR, DETAIL)]] {
        let mut show = drifters(500, 40);
        show.views = views;
        let allocations = |ticks: u64, show: &mut Show| {
            let count = |_| {
                show.simulation.tick().unwrap();
                allocation_counter::measure(|| _ = show.bytes(false)).count_total
            };
            (0..ticks).map(count).sum::<u64>()
        };
        assert!(allocations(1, &mut show) > 0, "the first packet's buffers should be counted");
        show.served();
        assert_eq!(allocations(150, &mut show), 0);
    }
}

#[test]
fn without_a_view_a_large_world_shows_what_is_live_and_builds_nothing_else() {
    let mut show = Show::of(&field(1000, 3.0));
    let observer = show.observer(at(500.0, 0.0, 500.0));
    for x in [500.0, 900.0] {
        show.teleport(observer, at(x, 0.0, 500.0));
        let published = show.tick();
        let (picture, live) = (published.finest(), show.simulation.world().counts().live);
        assert!(live > 1000 && !published.is_loading() && picture.proxies.is_empty());
        assert_eq!(picture.ids().len() as u64, live - 1);
    }
    assert!(show.blob_count() < 60, "{} blobs were written", show.blob_count());
}

#[test]
fn blobs_go_when_no_view_needs_them_and_those_in_use_stay() {
    let mut show = Show::keeping_blobs_for(Duration::from_millis(500), &vast_field(60, 10.0));
    show.observer(FAR);
    let live = show.tick().finest().ids();
    let alone = show.blob_count();
    show.views = vec![view(at(300.0, 100.0, 300.0), DETAIL)];
    show.served();
    assert!(show.blob_count() > alone + 100);

    show.views.clear();
    let last = show.served();
    wait_for("the blobs to be collected", || (show.blob_count() == alone).then_some(()));
    assert_eq!(last.finest().ids(), live);
    assert_eq!(last.triangles(&last.finest().exact[0]).len(), 12);
}
