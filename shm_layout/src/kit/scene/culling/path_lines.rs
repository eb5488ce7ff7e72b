//! The lines of predicted paths, with markers at their apsides, their burns and their closest approaches.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::conic::{Conic, add_marker};
use super::eye_relative::EyeRelativeLine;
use crate::coords::{Cell, Orbit, SpaceId};
use crate::kit::scene::view::SpaceTransforms;
use crate::wire::{PathLeg, PlayerId};

/// The most legs in one frame.
const MAX_LEGS: usize = 256;
/// The colours of the present path, of that after a burn, and of the closest approach.
const PRESENT: Vec3 = Vec3::new(0.1, 0.9, 0.8);
const PLANNED: Vec3 = Vec3::new(1.0, 0.65, 0.08);
const CLOSEST: Vec3 = Vec3::new(1.0, 0.15, 0.6);
/// The eccentricity below which apsides aren't marked.
const ROUND: f64 = 1e-3;
/// The sine of the angle between a position and its velocity below which a fall is drawn straight.
const RADIAL: f64 = 1e-4;

/// Adds the legs that are for a `player`, or for everyone.
pub(crate) fn add_paths(
    legs: &[PathLeg],
    player: PlayerId,
    transforms: &SpaceTransforms<'_>,
    lines: &mut Vec<EyeRelativeLine>,
) {
    let Some(root) = transforms.corner(SpaceId::ROOT, Cell::default()) else { return };
    for leg in legs.iter().filter(|leg| [player, PlayerId::EVERYONE].contains(&leg.player)).take(MAX_LEGS) {
        let orbit =
            Orbit { position: root.rotation * leg.position, velocity: root.rotation * leg.velocity, ..leg.orbit() };
        let is_sound = [leg.gm, leg.seconds, leg.closest, (orbit.position + orbit.velocity).length()]
            .iter()
            .all(|it| (0.0..1e30).contains(it));
        if let Some(origin) = transforms.corner(leg.space, Cell::default()).filter(|_| is_sound) {
            add_leg(leg, &orbit, origin.point(DVec3::ZERO), lines);
        }
    }
}

fn add_leg(leg: &PathLeg, orbit: &Orbit, focus: DVec3, lines: &mut Vec<EyeRelativeLine>) {
    let color = if leg.flags & PathLeg::PLANNED == 0 { PRESENT } else { PLANNED };
    let (end, lap) = (orbit.after(leg.seconds).position, orbit.period().unwrap_or(f64::INFINITY));
    let is_curved = orbit.gm > 0.0 && orbit.position.normalize().cross(orbit.velocity.normalize()).length() > RADIAL;
    if let Some(conic) = Conic::new(orbit, focus, f64::INFINITY).filter(|_| is_curved) {
        let sweep = if leg.seconds >= lap * (1.0 - 1e-9) { TAU } else { conic.angle_of(end) };
        // An angle just below none reads as a whole turn.
        let sweep = if sweep > TAU - 1e-6 && leg.seconds < lap / 2.0 { 0.0 } else { sweep };
        conic.add_lines(sweep, &|_| color, lines);
        let apsides = [1.0, -1.0].map(|side| conic.angle_of(orbit.eccentricity() * side));
        let passed = apsides.into_iter().filter(|&angle| angle <= sweep && orbit.eccentricity().length() > ROUND);
        passed.filter_map(|angle| conic.point_at(angle)).for_each(|apsis| add_marker(apsis, color, lines));
    } else {
        let top = orbit.seconds_from_periapsis().map(|since| lap / 2.0 - since).filter(|&top| top < leg.seconds);
        let turn = top.map_or(end, |top| orbit.after(top).position);
        let line = |ends: [DVec3; 2]| EyeRelativeLine { ends: ends.map(|end| (focus + end).as_vec3()), color };
        lines.extend([[orbit.position, turn], [turn, end]].map(line));
    }
    if leg.flags & PathLeg::PLANNED != 0 {
        add_marker(focus + orbit.position, Vec3::ONE, lines);
    }
    if leg.flags & PathLeg::CLOSEST != 0 {
        add_marker(focus + orbit.after(leg.closest).position, CLOSEST, lines);
    }
}
