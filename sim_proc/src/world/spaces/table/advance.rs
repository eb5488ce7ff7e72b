//! Moving every space on to a time.

use std::collections::BTreeSet;

use farfield_shm::coords::{Placement, SpaceId};

use super::Spaces;
use crate::limits::MAX_GRAVITY_PAIRS_PER_TICK;
use crate::world::spaces::clock::Clock;
use crate::world::spaces::node::Course;
use crate::world::spaces::swarm::{Mass, Swarm};

impl Spaces {
    /// Moves the spaces to where they are at `clock`, or as far toward that as a tick's share of
    /// integrating gets them. Returns those that have stopped at the edge of the grid.
    pub fn advance(&mut self, clock: Clock) -> Vec<SpaceId> {
        let (reached, size) = (self.integrate(clock.now), self.stored.cell_size);
        self.stored.clock = if reached == clock.now { clock } else { Clock::new(reached, clock.warp) };
        let mut stopped = Vec::new();
        for &id in &self.derived.timed {
            let node = self.stored.nodes.get_mut(&id).expect("the index follows the table");
            let mut placement = node.course.at(reached, size);
            if let Some(swarm) =
                self.stored.swarms.get(&node.parent).filter(|_| matches!(node.course, Course::Swarm(_)))
            {
                placement = placement.and_then(|turned| swarm.place(id, turned, reached));
                node.primary = swarm.primary(id).unwrap_or((node.parent, 0.0));
            }
            node.placement = placement.unwrap_or(node.placement);
            self.derived.tree.place(id, node.placement);
            stopped.extend(placement.is_none().then_some(id));
        }
        for &id in &stopped {
            let start = Placement { velocity: Default::default(), spin: Default::default(), ..self[id].placement };
            self.disband(&self[id].clone());
            let (course, primary) = (Course::Drift { start, since: reached }, (self[id].parent, 0.0));
            self.edit(id, |node| (node.course, node.placement, node.primary) = (course, start, primary));
        }
        stopped
    }

    /// Steps the swarms until all of them reach `clock`, or a tick's work is spent. Returns how far they got.
    fn integrate(&mut self, clock: f64) -> f64 {
        let members =
            self.derived.timed.iter().map(|&id| &self[id]).filter(|node| matches!(node.course, Course::Swarm(_)));
        for parent in members.map(|node| node.parent).collect::<BTreeSet<_>>() {
            if !self.stored.swarms.contains_key(&parent) {
                let masses = self.children(parent).filter_map(|id| Mass::of(id, &self[id])).collect();
                let swarm = Swarm::new(parent, self.fall(parent, Placement::default()), masses, self.stored.cell_size);
                self.stored.swarms.insert(parent, swarm);
            }
        }
        // The one that lags always steps next, so none gets past a time at which the others must stop.
        let mut pairs = 0;
        loop {
            let last = self.stored.swarms.values_mut().min_by(|a, b| a.horizon().total_cmp(&b.horizon()));
            let Some(swarm) = last.filter(|swarm| swarm.horizon() < clock) else { return clock };
            if pairs >= MAX_GRAVITY_PAIRS_PER_TICK {
                return swarm.horizon();
            }
            pairs += swarm.step();
        }
    }
}
