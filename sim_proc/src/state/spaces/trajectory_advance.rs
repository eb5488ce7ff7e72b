//! Advances every space along its trajectory.

use std::collections::BTreeSet;

use farfield_shm::coords::{Placement, SpaceId};

use super::{NBodyMember, NBodySystem, STEP_SHARE, Spaces, Trajectory};
use crate::limits::MAX_GRAVITY_PAIRS_PER_TICK;

/// The work of one step about an oblate mass, in pairs of an N-body system.
const PAIRS_A_STEP: f64 = 200.0;
const STEPS_A_REVOLUTION: f64 = 4.0 * std::f64::consts::PI / STEP_SHARE;

impl Spaces {
    /// Moves the spaces to where they are at `clock`, or as far toward that as integrating gets them before it has
    /// used up `pairs`. Returns those that have stopped at the edge of the grid, or have decayed.
    pub fn advance(&mut self, clock: f64, pairs: &mut u64) -> Vec<SpaceId> {
        let clock = self.affordable(clock, pairs);
        let (reached, size) = (self.integrate(clock, pairs), self.data.cell_size);
        self.data.clock.now = reached;
        if !self.indexes.timed.is_empty() {
            self.indexes.proximity.take();
        }
        let (mut stopped, mut restarted) = (Vec::new(), Vec::new());
        for &id in &self.indexes.timed {
            let node = self.data.nodes.get_mut(&id).expect("the index follows the table");
            let mut placement = match node.trajectory {
                Trajectory::Kepler(mut fall) if fall.oblateness.is_some() => {
                    let (before, placement) = (fall.since, fall.advance(reached, size));
                    restarted.extend((fall.since != before).then_some((id, fall)));
                    placement
                }
                other => other.at(reached, size),
            };
            if let Some(system) =
                self.data.n_body_systems.get(&node.parent).filter(|_| matches!(node.trajectory, Trajectory::NBody(_)))
            {
                placement = placement.and_then(|turned| system.place(id, turned, reached));
                node.primary = system.primary(id).unwrap_or((node.parent, 0.0));
            }
            node.placement = placement.unwrap_or(node.placement);
            self.indexes.tree.place(id, node.placement);
            stopped.extend(placement.is_none().then_some(id));
        }
        restarted.into_iter().for_each(|(id, fall)| self.edit(id, |node| node.trajectory = Trajectory::Kepler(fall)));
        for &id in &stopped {
            let start = Placement { velocity: Default::default(), spin: Default::default(), ..self[id].placement };
            self.reset_n_body_system(&self[id].clone());
            let (trajectory, primary) = (Trajectory::Linear { start, since: reached }, (self[id].parent, 0.0));
            self.edit(id, |node| (node.trajectory, node.placement, node.primary) = (trajectory, start, primary));
        }
        stopped
    }

    /// Returns how far toward `clock` the falls about oblate masses get with the work of `pairs`, and takes that work.
    fn affordable(&self, clock: f64, pairs: &mut u64) -> f64 {
        let (now, size) = (self.data.clock.now, self.data.cell_size);
        let steps_a_second = |id: &SpaceId| match self[*id].trajectory {
            Trajectory::Kepler(fall) if fall.oblateness.is_some() => {
                // A whole revolution takes about as many steps as this, however slowly it goes now.
                let mean = fall.orbit(size).period().map_or(0.0, |period| STEPS_A_REVOLUTION / period);
                fall.step_length(size).recip().max(mean)
            }
            _ => 0.0,
        };
        let cost = PAIRS_A_STEP * self.indexes.timed.iter().map(steps_a_second).sum::<f64>();
        let allowed = (*pairs).max(MAX_GRAVITY_PAIRS_PER_TICK / 100) as f64;
        let reached = if cost * (clock - now) > allowed { now + allowed / cost } else { clock };
        *pairs = pairs.saturating_sub((cost * (reached - now)) as u64);
        reached
    }

    /// Steps the N-body systems until all of them reach `clock`, or `pairs` are used up. Returns how far they got.
    fn integrate(&mut self, clock: f64, pairs: &mut u64) -> f64 {
        let members = self
            .indexes
            .timed
            .iter()
            .map(|&id| &self[id])
            .filter(|node| matches!(node.trajectory, Trajectory::NBody(_)));
        for parent in members.map(|node| node.parent).collect::<BTreeSet<_>>() {
            if !self.data.n_body_systems.contains_key(&parent) {
                let masses = self.children(parent).filter_map(|id| NBodyMember::of(id, &self[id])).collect();
                let system =
                    NBodySystem::new(parent, self.fall(parent, Placement::default()), masses, self.data.cell_size);
                self.data.n_body_systems.insert(parent, system);
            }
        }
        // The one that lags always steps next, so none gets past a time at which the others must stop.
        loop {
            let last = self.data.n_body_systems.values_mut().min_by(|a, b| a.horizon().total_cmp(&b.horizon()));
            let Some(system) = last.filter(|system| system.horizon() < clock) else { return clock };
            if *pairs == 0 {
                return system.horizon();
            }
            *pairs = pairs.saturating_sub(system.step());
        }
    }
}
