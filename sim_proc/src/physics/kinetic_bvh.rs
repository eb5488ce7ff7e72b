//! A bounding volume hierarchy of [moving boxes](MovingBox), which can grow.
//!
//! It is a list of balanced trees, each at least twice the size of the next. So adding a box takes logarithmic time on
//! average, and a search visits only a few trees.

use super::MovingBox;

/// The most boxes in a leaf.
const LEAF: usize = 4;

pub(crate) struct KineticBvh<T> {
    /// The time at which boxes that are near each other are grouped.
    moment: f64,
    trees: Vec<Tree<T>>,
}

struct Tree<T> {
    /// A node's items are a range of these, and its children have a half each.
    items: Vec<(MovingBox, T)>,
    /// The children of node `n` are `2n + 1` and `2n + 2`.
    nodes: Vec<MovingBox>,
}

impl<T: Copy> KineticBvh<T> {
    /// Indexes boxes for searches over the next `seconds`.
    pub fn new(items: Vec<(MovingBox, T)>, seconds: f64) -> Self {
        let moment = seconds / 2.0;
        Self { moment, trees: Vec::from_iter(Tree::new(items, moment)) }
    }

    pub fn insert(&mut self, bounds: MovingBox, value: T) {
        let mut items = vec![(bounds, value)];
        while let Some(tree) = self.trees.pop_if(|tree| tree.items.len() < 2 * items.len()) {
            items.extend(tree.items);
        }
        self.trees.extend(Tree::new(items, self.moment));
    }

    /// A box around all the others, if there are any.
    pub fn bounds(&self) -> Option<MovingBox> {
        self.trees.iter().map(|tree| tree.nodes[0]).reduce(MovingBox::union)
    }

    /// Visits the values whose boxes pass `test`, which must also pass any box that encloses such a one.
    pub fn search(&self, test: impl Fn(MovingBox) -> bool, mut visit: impl FnMut(T)) {
        self.trees.iter().for_each(|tree| tree.search(0, &tree.items, &test, &mut visit));
    }

    /// Visits the values whose boxes may meet `bounds` between two times.
    pub fn meeting(&self, bounds: MovingBox, times: [f64; 2], visit: impl FnMut(T)) {
        self.search(|other| other.relative_to(bounds).reaches_origin(times), visit);
    }
}

impl<T: Copy> Tree<T> {
    fn new(mut items: Vec<(MovingBox, T)>, moment: f64) -> Option<Self> {
        let mut nodes = vec![items.first()?.0; 2 * items.len().div_ceil(LEAF).next_power_of_two()];
        Self::build(0, &mut items, &mut nodes, moment);
        Some(Self { items, nodes })
    }

    fn build(node: usize, items: &mut [(MovingBox, T)], nodes: &mut [MovingBox], moment: f64) {
        let all = items.iter().fold(items[0].0, |all, item| all.union(item.0));
        nodes[node] = all;
        if items.len() <= LEAF {
            return;
        }
        // It is split by whichever makes it wider at that moment: its positions or its velocities.
        let (width, spread) = (all.bounds.size(), all.velocities.size() * moment);
        let (is_by_velocity, half) = (spread.max_element() > width.max_element(), items.len() / 2);
        let axis = if is_by_velocity { spread } else { width }.max_position();
        let key = |item: &(MovingBox, T)| if is_by_velocity { item.0.velocities } else { item.0.bounds }.min[axis];
        items.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
        let (left, right) = items.split_at_mut(half);
        Self::build(2 * node + 1, left, nodes, moment);
        Self::build(2 * node + 2, right, nodes, moment);
    }

    fn search(
        &self,
        node: usize,
        items: &[(MovingBox, T)],
        test: &impl Fn(MovingBox) -> bool,
        visit: &mut impl FnMut(T),
    ) {
        if items.len() <= LEAF {
            items.iter().filter(|item| test(item.0)).for_each(|item| visit(item.1));
        } else if test(self.nodes[node]) {
            let (left, right) = items.split_at(items.len() / 2);
            self.search(2 * node + 1, left, test, visit);
            self.search(2 * node + 2, right, test, visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::content::Extent;
    use crate::content::random::Random;

    #[test]
    fn a_search_finds_every_box_that_sampling_the_paths_finds_and_few_others() {
        let mut random = Random::new(5);
        let mut vector = |size: f64| DVec3::from_array([(); 3].map(|()| random.range(-size..size)));
        let all = Vec::from_iter((0..300).map(|_| (vector(40.0), vector(30.0) + DVec3::X * 1e6)));
        let moving = |index: usize| MovingBox::new(Extent::around(all[index].0, 2.0), all[index].1);
        let mut index = KineticBvh::new((0..100).map(|at| (moving(at), at)).collect(), 1.0);
        (100..300).for_each(|at| index.insert(moving(at), at));
        for own in 0..300 {
            let mut found = Vec::new();
            index.meeting(moving(own), [0.25, 1.0], |other| found.push(other));
            for other in 0..300 {
                let apart =
                    |step: u32| all[own].0 - all[other].0 + (all[own].1 - all[other].1) * f64::from(step) / 200.0;
                let least = (50..=200).map(|step| apart(step).abs().max_element()).fold(f64::MAX, f64::min);
                assert!(if found.contains(&other) { least < 4.2 } else { least > 4.0 }, "{own} and {other}: {least}");
            }
        }
    }
}
