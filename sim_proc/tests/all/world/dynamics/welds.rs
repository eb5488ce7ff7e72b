//! Welded entities are one rigid body.

use super::*;

#[test]
fn a_welded_tower_of_heavy_and_light_parts_stands() {
    trials(1, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        fixture.add_floor(400.0);
        let (mut top, mut place) = (None, DVec3::ZERO);
        for level in 0..draw.count("parts", 5..21) {
            place = DVec3::Y * (level as f64 + 0.5) * size;
            let part = Spawn::cuboid(dvec3(2.0, 1.0, 2.0) * size).dynamic().mass([mass * ratio, mass][level % 2]);
            let part = fixture.add(part.sleepless().at(place));
            if let Some(below) = top.replace(part) {
                fixture.join(part, Some(below), Joint::Fixed);
            }
        }
        fixture.settle(10.0);
        near("the top", fixture.position(top.unwrap()), place, 0.01 * size);
    });
}

#[test]
fn a_welded_beam_stays_level() {
    trials(2, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut fixture = Fixture::new(draw, size, rate);
        let (links, mut tip, mut place) = (draw.count("links", 2..12), None, DVec3::ZERO);
        for index in 1..=links {
            place = DVec3::X * index as f64 * size;
            let link = Spawn::cuboid(dvec3(0.9, 0.15, 0.15) * size).dynamic().sleepless().at(place);
            let link = fixture.add(link.mass(if index == links { mass * ratio } else { mass }));
            fixture.join(link, tip.replace(link), Joint::Fixed);
        }
        fixture.settle(10.0);
        near("the tip", fixture.position(tip.unwrap()), place, 0.003 * size);
    });
}

#[test]
fn what_is_welded_to_the_world_can_be_neither_turned_nor_moved() {
    trials(3, |draw| {
        let size = draw.size();
        let (mass, rate) = (draw.mass(size) * draw.mass_ratio(), draw.log("tick rate", 1.0..1000.0));
        let mut fixture = Fixture::weightless(draw, size, rate);
        let block = fixture.add(cube(size).mass(mass));
        fixture.join(block, None, Joint::Fixed);
        fixture.set_spin(block, draw.vector("turn a tick", -0.1..0.1) * rate);
        fixture.set_velocity(block, draw.vector("sizes a tick", -0.1..0.1) * size * rate);
        fixture.run(60);
        near("its rotation", fixture.rotation(block), DQuat::IDENTITY, 1e-3);
        near("its position", fixture.position(block), DVec3::ZERO, 1e-3 * size);
    });
}

/// Blocks in a crooked row, too far apart to touch, that move at up to `speed` sizes a tick along each axis.
fn loose_blocks(draw: &mut Draw, speed: f64) -> (Fixture, Vec<Block>, f64) {
    let size = draw.size();
    let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.log("tick rate", 1.0..1000.0));
    let mut fixture = Fixture::weightless(draw, size, rate);
    let add = |index: usize| {
        let place = (DVec3::X * 4.0 * index as f64 + draw.vector("offset", -0.5..0.5)) * size;
        let (velocity, spin) = (draw.vector("velocity", -speed..speed), draw.vector("spin", -speed..speed));
        let (extents, rotation) = (draw.vector("extents", 0.3..1.0) * size, draw.rotation("rotation"));
        fixture.add_block(extents, [mass, mass * ratio][index % 2], |block| {
            block.at(place).rotated(rotation).moving(velocity * size * rate).spinning(spin * rate)
        })
    };
    let blocks = (0..4).map(add).collect();
    (fixture, blocks, size)
}

#[test]
fn adding_and_removing_welds_keeps_momentum_and_angular_momentum() {
    trials(4, |draw| {
        let (mut fixture, blocks, size) = loose_blocks(draw, 0.05);
        let (linear, angular) = (fixture.momentum(&blocks), fixture.angular_momentum(&blocks));
        let scale: f64 = blocks.iter().map(|block| fixture.momentum(&[*block]).length()).sum();
        let check = |fixture: &Fixture, when: &str| {
            near(&format!("the momentum {when}"), fixture.momentum(&blocks), linear, 1e-6 * scale);
            let what = format!("the angular momentum {when}");
            near(&what, fixture.angular_momentum(&blocks), angular, 0.002 * angular.length());
        };
        let (first, last, loose_energy) = (blocks[0].id, blocks[3].id, fixture.kinetic_energy(&blocks));
        let shape = |fixture: &Fixture| {
            let undo = fixture.rotation(first).inverse();
            (undo * (fixture.position(last) - fixture.position(first)), undo * fixture.rotation(last))
        };
        let before = shape(&fixture);

        let welds: Vec<_> = blocks.windows(2).map(|it| fixture.join(it[1].id, Some(it[0].id), Joint::Fixed)).collect();
        fixture.run(1);
        check(&fixture, "once welded");
        fixture.run(100);
        check(&fixture, "100 ticks later");
        near("the last part's place on the first", shape(&fixture).0, before.0, 1e-5 * size);
        near("its rotation there", shape(&fixture).1, before.1, 1e-6);
        let energy = fixture.kinetic_energy(&blocks);
        within("the energy that is left", energy / loose_energy, 0.0..1.002);

        for index in [1, 0, 2] {
            fixture.world().remove_joint(welds[index]).unwrap();
            fixture.run(1);
            check(&fixture, &format!("without weld {index}"));
            near("the energy", fixture.kinetic_energy(&blocks), energy, 0.002 * energy);
        }
    });
}

#[test]
fn an_impulse_on_one_part_moves_the_whole_assembly() {
    trials(5, |draw| {
        let (mut fixture, blocks, size) = loose_blocks(draw, 0.0);
        for pair in blocks.windows(2) {
            fixture.join(pair[1].id, Some(pair[0].id), Joint::Fixed);
        }
        // The first is light, and the furthest from the centre of mass.
        let (struck, tick) = (blocks[0].id, fixture.world().tick_seconds());
        let impulse = draw.direction("impulse") * blocks[1].mass * 0.002 * size / tick;
        let lever = fixture.position(struck) - fixture.centre_of_mass(&blocks);
        fixture.apply_impulse(struck, impulse);
        fixture.run(30);
        near("the momentum", fixture.momentum(&blocks), impulse, 1e-6 * impulse.length());
        let tolerance = 0.002 * lever.length() * impulse.length();
        near("the angular momentum", fixture.angular_momentum(&blocks), lever.cross(impulse), tolerance);
        let spin = fixture.spin(struck);
        for block in &blocks {
            near("a part's spin", fixture.spin(block.id), spin, 1e-6 * spin.length());
        }
    });
}

#[test]
fn parts_of_one_assembly_do_not_collide_even_if_no_weld_joins_them_directly() {
    trials(6, |draw| {
        let size = draw.size();
        let (mass, ratio, rate) = (draw.mass(size), draw.mass_ratio(), draw.usual_rate(size));
        let mut fixture = Fixture::weightless(draw, size, rate);
        let places = [(); 3].map(|()| draw.vector("place", -0.2..0.2) * size);
        let parts =
            [0, 1, 2].map(|index| fixture.add(cube(size).mass([mass, mass * ratio][index % 2]).at(places[index])));
        let [_, second] = [1, 2].map(|index| fixture.join(parts[index], Some(parts[index - 1]), Joint::Fixed));
        assert_eq!(fixture.run(30), []);
        for (part, place) in parts.into_iter().zip(places) {
            near("a part", fixture.position(part), place, 1e-6 * size);
        }
        fixture.world().remove_joint(second).unwrap();
        assert!(
            fixture.run(3).iter().any(|event| matches!(event, Event::ContactBegan { .. })),
            "a freed part collides"
        );
    });
}
