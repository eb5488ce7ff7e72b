//! Finding the copies of a `repeat`, cell by cell.

use std::collections::BTreeMap;

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use farfield_sim::content::{Extent, Scene};
use glam::DVec3;

use super::random;

#[test]
fn cells_hold_just_the_copies_that_visiting_all_would_find() {
    let (mut next, cell_size) = (random(8), CellSize::try_from(8).unwrap());
    for round in 0..60 {
        let steps = [0.0, 0.1, 1.0, -2.5, 8.0, -8.0, 30.0];
        let (step, count) = ([0; 3].map(|_| steps[next(7)]), [0; 3].map(|_| 1 + next(6)));
        let text = format!(
            "[terrain]\nnoise.wavelength = 200\n[[entity]]\nshape.box = 1\nposition = [4e7, {}, -16]\non_terrain = {}\n\
             repeat = {{ count = {count:?}, step = {step:?} }}",
            next(20),
            round % 3 == 0,
        );
        let scene = Scene::parse(&text).unwrap();
        let (placement, ground) = (&scene.placements[0], scene.land().unwrap());
        let (ground, mut expected) = (ground.as_ref(), BTreeMap::<Cell, Vec<_>>::new());
        for index in 0..placement.copies() {
            let (position, span) = (placement.position(index, ground), placement.span(ground));
            assert_eq!(position.clamp(span.min, span.max), position);
            expected.entry(cell_size.cell_of(WorldPosition(position))).or_default().push((index, position));
        }
        for cell in placement.cells(Extent::EVERYWHERE, cell_size, ground) {
            let copies = expected.remove(&cell).unwrap_or_default();
            assert!(placement.on_terrain || !copies.is_empty(), "{text}");
            assert_eq!(Vec::from_iter(placement.copies_in(cell, cell_size, ground)), copies, "{text}");
            assert_eq!(placement.count_in(cell, cell_size, ground), copies.len() as u64);
        }
        assert_eq!(expected.len(), 0, "{text}");
    }
}

#[test]
fn one_cell_of_a_hundred_million_copies_is_found_directly() {
    let text = "world.live_radius = 100\n[[entity]]\nshape.box = 1\nrepeat = { count = [10000, 1, 10000], step = 64 }";
    let (placement, cell_size) = (Scene::parse(text).unwrap().placements.remove(0), CellSize::default());
    let last = Cell([2_499, 0, 2_499]);
    assert_eq!(placement.count_in(last, cell_size, None), 16);
    assert_eq!(
        placement.copies_in(last, cell_size, None).last(),
        Some((99_999_999, DVec3::new(639_936.0, 0.0, 639_936.0)))
    );
    let corner = Extent { min: DVec3::new(639_900.0, -1e9, 639_900.0), max: DVec3::splat(1e18) };
    assert_eq!(Vec::from_iter(placement.cells(corner, cell_size, None)), [last]);
}
