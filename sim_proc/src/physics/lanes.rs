//! Steps many regions on many threads.
//!
//! Rapier's step hands a task to its rayon pool and then blocks on it, so steps that run side by
//! side in one pool deadlock once they fill it. Each lane is therefore a pool of one thread, in
//! which rapier stays serial. That is also the faster way to step many small worlds.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use rapier3d_f64::pipeline::PhysicsPipeline;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Region;

/// Awake bodies below which a region gains nothing from several threads.
const MIN_SHARED_LOAD: usize = 256;

#[derive(Default)]
pub(crate) struct Lanes {
    lanes: Vec<Lane>,
    /// For the steps that are made outside any lane.
    scratch: PhysicsPipeline,
}

struct Lane {
    pool: ThreadPool,
    scratch: PhysicsPipeline,
}

impl Lanes {
    /// Steps each region once, on as many threads as the current rayon pool has. The results don't
    /// depend on which thread steps what.
    pub fn step(&mut self, regions: &mut [&mut Region]) {
        let threads = rayon::current_num_threads();
        regions.sort_by_key(|region| Reverse(region.load()));
        // A region that would keep one lane busy long after the others had finished gets all threads.
        let fair_share = regions.iter().map(|region| region.load()).sum::<usize>() / threads;
        let large = regions.partition_point(|region| region.load() >= MIN_SHARED_LOAD.max(fair_share + fair_share / 2));
        let (large, small) = regions.split_at_mut(large);
        large.iter_mut().for_each(|region| region.step(&mut self.scratch));

        let wanted = threads.min(small.len());
        let queue = Mutex::new(small.iter_mut());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = |scratch: &mut PhysicsPipeline| std::iter::from_fn(next).for_each(|region| region.step(scratch));
        match if wanted > 1 { self.open(wanted) } else { &mut [] } {
            [] => work(&mut self.scratch),
            lanes => run_on_each(lanes, &work),
        }
    }

    /// Up to `count` lanes: fewer if the system has no more threads to give.
    fn open(&mut self, count: usize) -> &mut [Lane] {
        let lane = |number| {
            let pool = ThreadPoolBuilder::new().num_threads(1).thread_name(move |_| format!("lane {number}"));
            Some(Lane { pool: pool.build().ok()?, scratch: PhysicsPipeline::new() })
        };
        self.lanes.extend((self.lanes.len()..count).map_while(lane));
        let count = count.min(self.lanes.len());
        &mut self.lanes[..count]
    }
}

fn run_on_each(lanes: &mut [Lane], work: &(impl Fn(&mut PhysicsPipeline) + Sync)) {
    if let Some((Lane { pool, scratch }, others)) = lanes.split_first_mut() {
        pool.in_place_scope(|scope| {
            scope.spawn(|_| work(scratch));
            run_on_each(others, work);
        });
    }
}
