//! Advances every space along its trajectory.

use std::collections::BTreeSet;

use farfield_shm::coords::{Placement, SpaceId};

use super::{NBodyMember, NBodySystem, Spaces, Trajectory};

impl Spaces {
    /// Moves the spaces to where they are at `clock`, or as far toward that as integrating gets them before it has
    /// used up `pairs`. Returns those that have stopped at the edge of the grid.
    pub fn advance(&mut self, clock: f64, pairs: &mut u64) -> Vec<SpaceId> {
        let (reached, size) = (self.integrate(clock, pairs), self.data.cell_size);
        self.data.clock.now = reached;
        if !self.indexes.timed.is_empty() {
            self.indexes.proximity.take();
        }
        let mut stopped = Vec::new();
        for &id in &self.indexes.timed {
            let node = self.data.nodes.get_mut(&id).expect("the index follows the table");
            let mut placement = node.trajectory.at(reached, size);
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
        for &id in &stopped {
            let start = Placement { velocity: Default::default(), spin: Default::default(), ..self[id].placement };
            self.reset_n_body_system(&self[id].clone());
            let (trajectory, primary) = (Trajectory::Linear { start, since: reached }, (self[id].parent, 0.0));
            self.edit(id, |node| (node.trajectory, node.placement, node.primary) = (trajectory, start, primary));
        }
        stopped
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
