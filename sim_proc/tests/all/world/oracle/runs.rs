//! Runs a scene as the oracle, and with all that saves work.

use std::collections::BTreeMap;

use farfield_sim::content::Body;
use farfield_sim::internals::{Engine, EngineOptions};
use farfield_sim::shm::BlobStore;
use farfield_sim::shm::wire::control::Action;
use farfield_sim::world::{Hit, Ray};

use super::super::*;
use super::scenes::{SECONDS, Trial};

/// The ticks before the rays are cast and the warp begins. What is at rest has frozen by then.
const LEAD_IN: u64 = 50;

/// A contact between two groups.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The groups, the lesser first.
    pub groups: [usize; 2],
    pub clock: f64,
    pub speed: f64,
}

pub struct Outcome {
    pub contacts: Vec<Contact>,
    pub rays: Vec<Option<Hit>>,
    /// For each group, its momentum at the start and at the end, unless it is fixed.
    pub momenta: Vec<Option<[DVec3; 2]>>,
    /// For each group, where its centre of mass is at the end.
    pub centres: Vec<DVec3>,
}

pub fn oracle(trial: &Trial) -> Outcome {
    let mut simulation = start::<()>(&format!("[world]\n{}\n{}", trial.world, trial.tables));
    simulation.world_mut().forbid_automatic_spaces();
    record(trial, &mut simulation, |_| {})
}

/// It is also reopened from saves, which leaves nothing frozen in memory, and must keep the hash of a copy that runs in
/// the least memory.
pub fn optimised(trial: &Trial) -> Outcome {
    let scene = format!("[world]\nlive_radius = 40\ncell_size = 32\n{}\n{}", trial.world, trial.tables);
    let (folder, options) = (
        tempfile::tempdir().unwrap(),
        EngineOptions { seed: 7, memory_budget: "1KiB".parse().unwrap(), ..EngineOptions::default() },
    );
    let (mut copy, _) =
        Engine::new(Scene::parse(&scene).unwrap(), options, BlobStore::create(&folder).unwrap()).unwrap();
    // Where the clock should be, had no hit held it back.
    let mut due = 0.0;
    record(trial, &mut start::<()>(&scene), |simulation| {
        let tick = simulation.world().tick_count();
        assert_eq!(copy.hash(), simulation.hash(), "at tick {tick} of\n{scene}");
        if tick % 47 == 1 {
            *simulation = reopened::<()>(simulation);
        }
        // A pilot sets the warp again after it has been reset, and lowers it so as to end on time.
        let (world, left) = (simulation.world_mut(), |clock: f64| (SECONDS - clock) * 60.0);
        let wanted = if tick >= LEAD_IN && tick % 10 == 0 { trial.warp } else { world.warp() };
        let goes_on = wanted == world.warp() && (wanted == 1.0 || wanted <= left(due));
        let factor = if goes_on { wanted } else { wanted.min(left(world.space_clock()).max(1.0)) };
        if !goes_on {
            // Setting another warp forgets that.
            world.set_warp(0.0).unwrap();
            copy.apply(Action::Warp { factor: 0.0 }).unwrap();
            due = world.space_clock();
        }
        due += factor / 60.0;
        world.set_warp(factor).unwrap();
        copy.apply(Action::Warp { factor }).unwrap();
        copy.step().unwrap();
    })
}

fn record(trial: &Trial, simulation: &mut Simulation, mut before_tick: impl FnMut(&mut Simulation)) -> Outcome {
    let groups = Vec::from_iter(
        trial.groups.iter().map(|names| Vec::from_iter(names.iter().map(|name| named(simulation, name)))),
    );
    let group_of =
        BTreeMap::from_iter(groups.iter().enumerate().flat_map(|(index, ids)| ids.iter().map(move |&id| (id, index))));
    let first = Vec::from_iter(groups.iter().map(|ids| totals(simulation, ids)));
    let (mut contacts, mut rays) = (Vec::new(), Vec::new());
    while simulation.world().space_clock() < SECONDS - 1e-9 {
        if simulation.world().tick_count() == LEAD_IN {
            let cast =
                |&[from, along]: &[DVec3; 2]| simulation.world_mut().cast_ray(Ray::new(from, along, 1e4)).unwrap();
            rays = trial.rays.iter().map(cast).collect();
        }
        before_tick(simulation);
        for event in run(simulation, 1) {
            let Event::ContactBegan { a, b, speed, .. } = event else { continue };
            let (a, b) = (group_of[&a], group_of[&b]);
            contacts.extend((a != b).then(|| Contact {
                groups: [a.min(b), a.max(b)],
                clock: simulation.world().space_clock(),
                speed,
            }));
        }
    }
    let (last, late) =
        (Vec::from_iter(groups.iter().map(|ids| totals(simulation, ids))), simulation.world().space_clock() - SECONDS);
    let momenta = first.iter().zip(&last).map(|(first, last)| Some([first.as_ref()?.0, last.as_ref()?.0])).collect();
    let centres = last
        .iter()
        .map(|totals| totals.map_or(DVec3::ZERO, |(momentum, mass, centre)| centre - momentum / mass * late))
        .collect();
    Outcome { contacts, rays, momenta, centres }
}

/// The momentum, the mass and the centre of mass of some entities in the root, if they are dynamic.
fn totals(simulation: &Simulation, ids: &[EntityId]) -> Option<(DVec3, f64, DVec3)> {
    let all = ids.iter().map(|&id| get(simulation, id).in_space("root").unwrap());
    let is_dynamic = get(simulation, ids[0]).blueprint().body == Body::Dynamic;
    let weighted = |of: fn(EntityView<'_>) -> DVec3| all.clone().map(|it| of(it) * it.mass().unwrap()).sum::<DVec3>();
    let mass: f64 = all.clone().filter_map(EntityView::mass).sum();
    is_dynamic.then(|| (weighted(|it| it.velocity()), mass, weighted(|it| it.position()) / mass))
}
