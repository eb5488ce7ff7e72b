//! Tests of the reader kit against the `conformance` scene.

use std::collections::BTreeSet;
use std::time::Duration;

use farfield_shm::coords::Convention;
use farfield_shm::glam::{DVec3, Vec3};
use farfield_shm::kit::{Frame, Settings, Viewer};
use farfield_shm::wire::control::{Command, Step};
use farfield_shm::wire::{Datum, Instance, Record};
use farfield_shm::{Link, Reader};

use crate::harness::*;

const TOLERANCE: f64 = 1e-4;
const TIP: DVec3 = DVec3::new(0.1, 0.2, 0.3);
const CASES: i64 = 10;
const SIZE: [u32; 2] = [640, 360];

/// Checks every probe that is drawn, and returns the case's number if all of them are drawn.
fn check_probes(frame: &Frame, convention: Convention) -> Result<Option<i64>, String> {
    let named = |name: &'static str| frame.attributes.iter().filter(move |attribute| attribute.name() == name);
    let [case, cases] = ["case", "cases"].map(|name| named(name).next().and_then(|attribute| attribute.value()));
    let (Some(Datum::Integer(case)), Some(Datum::Integer(CASES))) = (case, cases) else { return Err("no case".into()) };
    let mut is_whole = named("origin").count() > 0;
    for probe in named("origin").map(|attribute| attribute.id) {
        let fault = |what: String| Err(format!("at tick {} of case {case}, {probe} {what}", frame.info.tick));
        let drawn: Vec<_> = frame.objects.iter().filter(|object| object.entity == probe).collect();
        is_whole &= !drawn.is_empty();
        let Some(object) = drawn.first() else { continue };
        if drawn.len() > 1 || frame.attribute(probe, "mirrored") != Some(object.mirrored.into()) {
            return fault("is drawn twice, or inside out".into());
        }
        let matrix = convention.to_native().matrix(object.matrix.as_dmat4());
        for (name, point) in [("origin", DVec3::ZERO), ("tip", TIP)] {
            let (found, expected) = (matrix.transform_point3(point), frame.attribute(probe, name));
            if !matches!(expected, Some(Datum::Vector(expected)) if found.distance(expected) <= TOLERANCE) {
                return fault(format!("has its {name} at {found}, and not at {expected:?}"));
            }
        }
    }
    Ok(is_whole.then_some(case))
}

fn attach(sandbox: &Sandbox, convention: Convention, interpolate: bool) -> Viewer {
    let mut settings = Settings::default();
    (settings.convention, settings.interpolate) = (convention, interpolate);
    Viewer::attach(&sandbox.world(), settings)
}

#[test]
fn the_kit_passes_between_ticks_and_again_after_a_sigkill() {
    let sandbox = Sandbox::new();
    let mut viewers = [Convention::Native, Convention::Unreal].map(|one| (attach(&sandbox, one, true), one));
    for _ in 0..2 {
        let sim = sandbox.start(&["sim", "conformance", "--save", "save"]);
        let first = sandbox.wait_for_world("the world", |_| true).tick;
        sandbox.run(&["ctl", "speed", "2"]).expect(0, &[]);
        let mut passed = BTreeSet::new();
        wait_until("every case to pass", || {
            for (viewer, convention) in &mut viewers {
                let frame = viewer.frame(None, SIZE).filter(|frame| frame.info.tick > first);
                let case = frame.and_then(|frame| check_probes(&frame, *convention).unwrap());
                passed.extend(case.map(|case| (convention.name(), case)));
            }
            passed.len() == viewers.len() * CASES as usize
        });
        sim.end_with("KILL");
        for (viewer, convention) in &mut viewers {
            wait_until("the simulation to be missed", || viewer.link() == Link::Waiting);
            check_probes(&viewer.frame(None, SIZE).expect("the last picture"), *convention).unwrap();
        }
    }
}

#[test]
fn the_scene_has_its_hard_cases_and_fails_a_renderer_that_is_slightly_wrong() {
    let sandbox = Sandbox::new();
    let _sim = sandbox.start(&["sim", "conformance", "--paused"]);
    let mut control = wait_for("the world", || sandbox.connect());
    let (mut viewer, mut reader) = (attach(&sandbox, Convention::Native, false), Reader::new(&sandbox.world()));
    let (mut epochs, mut strides, mut unknown, mut moving) = (Vec::new(), Vec::new(), Vec::new(), BTreeSet::new());
    for case in 0..CASES {
        let tick = control
            .request(Command::Step(Step { ticks: if case == 0 { 17 } else { 30 }, ..Step::default() }))
            .unwrap()
            .tick;
        wait_until("the case to pass", || {
            viewer.wait(Duration::from_millis(10));
            let Some(mut frame) = viewer.frame(None, SIZE).filter(|frame| frame.info.tick == tick) else {
                return false;
            };
            let passed = check_probes(&frame, Convention::Native).unwrap() == Some(case);
            frame.objects.iter_mut().for_each(|object| object.matrix.w_axis += (Vec3::Y * 2e-4).extend(0.0));
            passed && check_probes(&frame, Convention::Native).is_err()
        });
        let packet = reader.wait(DEADLINE).unwrap();
        moving.extend(packet.moving.instances.iter().map(|instance| instance.id));
        strides
            .extend(packet.container.sections().find(|entry| entry.kind == Instance::KIND).map(|entry| entry.stride));
        unknown.extend(packet.container.sections().any(|entry| entry.kind.0 > 65_535).then_some(case));
        epochs.push(reader.manifest().unwrap().epoch);
    }
    assert_eq!((&strides[7..], unknown), (&[64, 72, 64][..], vec![8]));
    assert!(epochs[0] == epochs[8] && epochs[8] < epochs[9], "{epochs:?}");
    assert!((10..15).contains(&moving.len()), "{} of 23 probes were in packets, and not in nodes", moving.len());
}
