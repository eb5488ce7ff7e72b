//! Cholesky factorisation of a sparse matrix with a block of six by six for each body and each link between two.
//!
//! Bodies with the fewest links are eliminated first. So a tree takes linear time, and only loops fill the matrix in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// A linear and an angular vector, end to end.
pub(crate) type Six = [f64; 6];
pub(crate) type Block = [Six; 6];

#[derive(Clone, Debug, Default)]
pub(crate) struct Cholesky {
    /// The nodes, as they are eliminated.
    order: Vec<u32>,
    /// Each node's place in `order`.
    ranks: Vec<u32>,
    /// Each node's links to those that are eliminated after it.
    spans: Vec<Range<usize>>,
    /// The later node of each link.
    later: Vec<u32>,
    /// For each link, with the earlier node's rows and the later one's columns.
    links: Vec<Block>,
    /// Once factored, the lower triangle has the factor, with the inverse of its diagonal.
    pub diagonal: Vec<Block>,
}

#[inline(always)]
fn add_scaled(to: &mut Six, vector: &Six, factor: f64) {
    for index in 0..6 {
        to[index] += vector[index] * factor;
    }
}

#[inline(always)]
fn add_outer(to: &mut Block, rows: &Six, columns: &Six, factor: f64) {
    for index in 0..6 {
        add_scaled(&mut to[index], columns, rows[index] * factor);
    }
}

impl Cholesky {
    /// Lays out a matrix, unless its factorisation would take more than `budget` products of blocks.
    pub fn new(nodes: usize, edges: &[[u32; 2]], budget: usize) -> Option<Self> {
        let mut edges: Vec<_> = edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        edges.sort_unstable();
        edges.dedup();
        if edges.len() > budget {
            return None;
        }
        let mut matrix = Self { ranks: vec![u32::MAX; nodes], spans: vec![0..0; nodes], ..Self::default() };
        matrix.peel(&edges);
        if matrix.order.len() < nodes {
            matrix.eliminate_loops(&edges, budget)?;
        }
        for span in &matrix.spans {
            matrix.later[span.clone()].sort_unstable_by_key(|&node| matrix.ranks[node as usize]);
        }
        (matrix.links, matrix.diagonal) = (vec![Block::default(); matrix.later.len()], vec![Block::default(); nodes]);
        Some(matrix)
    }

    fn eliminate(&mut self, node: u32, neighbours: &[u32]) {
        self.ranks[node as usize] = self.order.len() as u32;
        self.order.push(node);
        self.spans[node as usize] = self.later.len()..self.later.len() + neighbours.len();
        self.later.extend(neighbours);
    }

    /// Eliminates leaves until none is left.
    fn peel(&mut self, edges: &[[u32; 2]]) {
        // The count of each node's neighbours, and the exclusive or of them, which is the last when one is left.
        let mut context = vec![(0_u32, 0_u32); self.ranks.len()];
        for (node, other) in edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            context[node as usize] = (context[node as usize].0 + 1, context[node as usize].1 ^ other);
        }
        for mut node in 0..self.ranks.len() as u32 {
            while let ((count @ 0..=1, other), u32::MAX) = (context[node as usize], self.ranks[node as usize]) {
                self.eliminate(node, &[other][..count as usize]);
                if count == 1 {
                    context[other as usize] = (context[other as usize].0 - 1, context[other as usize].1 ^ node);
                    node = other;
                }
            }
        }
    }

    fn eliminate_loops(&mut self, edges: &[[u32; 2]], mut budget: usize) -> Option<()> {
        let mut context = vec![Vec::new(); self.ranks.len()];
        for &[a, b] in edges.iter().filter(|edge| edge.iter().all(|&node| self.ranks[node as usize] == u32::MAX)) {
            context[a as usize].push(b);
            context[b as usize].push(a);
        }
        let mut queue: BinaryHeap<_> =
            context.iter().zip(0..).map(|(list, node)| Reverse((list.len(), node))).collect();
        while let Some(Reverse((degree, node))) = queue.pop() {
            if self.ranks[node as usize] != u32::MAX || context[node as usize].len() != degree {
                continue;
            }
            budget = budget.checked_sub(degree * (degree + 1) / 2)?;
            let neighbours = std::mem::take(&mut context[node as usize]);
            self.eliminate(node, &neighbours);
            for &other in &neighbours {
                let list = &mut context[other as usize];
                list.extend(&neighbours);
                list.retain(|&it| it != node && it != other);
                list.sort_unstable();
                list.dedup();
                queue.push(Reverse((list.len(), other)));
            }
        }
        Some(())
    }

    /// The link between two nodes, if they have one, and whether the second is the earlier.
    pub fn link(&self, [a, b]: [u32; 2]) -> Option<(u32, bool)> {
        let is_reversed = self.ranks[b as usize] < self.ranks[a as usize];
        let (earlier, later) = if is_reversed { (b, a) } else { (a, b) };
        let link = self.spans[earlier as usize].clone().find(|&link| self.later[link] == later)?;
        Some((link as u32, is_reversed))
    }

    /// Zeroes the links. The caller sets the diagonal.
    pub fn clear(&mut self) {
        self.links.fill(Block::default());
    }

    /// Adds a constraint's `row`, times itself and its `stiffness`, to one node's block.
    #[inline(always)]
    pub fn add_to_node(&mut self, node: u32, row: &Six, stiffness: f64) {
        add_outer(&mut self.diagonal[node as usize], row, row, stiffness);
    }

    /// The same for the block between its two nodes.
    #[inline(always)]
    pub fn add_to_link(&mut self, (link, is_reversed): (u32, bool), rows: &[Six; 2], stiffness: f64) {
        let (earlier, later) = (&rows[usize::from(is_reversed)], &rows[usize::from(!is_reversed)]);
        add_outer(&mut self.links[link as usize], earlier, later, stiffness);
    }

    /// Factors in place. No pivot is less than `least` gives for its node and its row, whatever rounding has done.
    #[inline(always)]
    pub fn factor(&mut self, least: impl Fn(u32, usize) -> f64) {
        for &node in &self.order {
            let (block, span) = (&mut self.diagonal[node as usize], self.spans[node as usize].clone());
            for column in 0..6 {
                let inverse = block[column][column].max(least(node, column)).sqrt().recip();
                let pivot = block[column].map(|number| number * inverse);
                block[column][column] = inverse;
                for row in column + 1..6 {
                    block[row][column] = pivot[row];
                    for other in row..6 {
                        block[row][other] -= pivot[row] * pivot[other];
                    }
                }
            }
            for link in &mut self.links[span.clone()] {
                for row in 0..6 {
                    let mut solved = link[row];
                    for earlier in 0..row {
                        add_scaled(&mut solved, &link[earlier], -block[row][earlier]);
                    }
                    link[row] = solved.map(|number| number * block[row][row]);
                }
            }
            for first in span.clone() {
                let (rows, neighbour) = (self.links[first], self.later[first] as usize);
                rows.iter().for_each(|row| add_outer(&mut self.diagonal[neighbour], row, row, -1.0));
                let mut target = self.spans[neighbour].start;
                for second in first + 1..span.end {
                    while self.later[target] != self.later[second] {
                        target += 1;
                    }
                    let columns = self.links[second];
                    (0..6).for_each(|index| add_outer(&mut self.links[target], &rows[index], &columns[index], -1.0));
                }
            }
        }
    }

    /// Replaces `vector` with the solution.
    #[inline(always)]
    pub fn solve(&self, vector: &mut [Six]) {
        for &node in &self.order {
            let (block, mut own) = (&self.diagonal[node as usize], vector[node as usize]);
            for row in 0..6 {
                own[row] =
                    (0..row).fold(own[row], |sum, earlier| sum - block[row][earlier] * own[earlier]) * block[row][row];
            }
            vector[node as usize] = own;
            for link in self.spans[node as usize].clone() {
                let later = &mut vector[self.later[link] as usize];
                (0..6).for_each(|row| add_scaled(later, &self.links[link][row], -own[row]));
            }
        }
        for &node in self.order.iter().rev() {
            let (block, mut own) = (&self.diagonal[node as usize], vector[node as usize]);
            for link in self.spans[node as usize].clone() {
                let later = &vector[self.later[link] as usize];
                (0..6).for_each(|row| own[row] -= dot(&self.links[link][row], later));
            }
            for row in (0..6).rev() {
                own[row] =
                    (row + 1..6).fold(own[row], |sum, later| sum - block[later][row] * own[later]) * block[row][row];
            }
            vector[node as usize] = own;
        }
    }
}

#[inline(always)]
pub(crate) fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_with_loops_and_leaves_is_solved() {
        let edges = [[0, 1], [1, 2], [2, 3], [3, 0], [3, 4], [4, 5], [5, 1], [5, 6], [6, 7]];
        let number = |seed: usize| libm::sin(seed as f64 * 12.9898);
        let six = |seed: usize| -> Six { std::array::from_fn(|index| number(seed * 6 + index)) };
        let answer: Vec<_> = (0..8).map(|node| six(100 + node)).collect();

        // The matrix is the identity and the square of a row for each edge.
        let (mut matrix, mut product) = (Cholesky::new(8, &edges, 100).unwrap(), answer.clone());
        matrix.diagonal.fill(std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column))));
        for (index, edge) in edges.into_iter().enumerate() {
            let rows = [six(2 * index), six(2 * index + 1)];
            let speed = dot(&rows[0], &answer[edge[0] as usize]) + dot(&rows[1], &answer[edge[1] as usize]);
            for end in 0..2 {
                matrix.add_to_node(edge[end], &rows[end], 50.0);
                add_scaled(&mut product[edge[end] as usize], &rows[end], 50.0 * speed);
            }
            matrix.add_to_link(matrix.link(edge).unwrap(), &rows, 50.0);
        }
        matrix.factor(|_, _| 0.0);
        matrix.solve(&mut product);
        assert!(product.iter().flatten().zip(answer.iter().flatten()).all(|(got, want)| (got - want).abs() < 1e-10));
    }

    #[test]
    fn a_tree_has_no_fill_and_a_dense_graph_is_refused() {
        let star: Vec<_> = (1..1000).map(|leaf| [0, leaf]).collect();
        assert_eq!(Cholesky::new(1000, &star, 1000).unwrap().links.len(), 999);
        let dense: Vec<_> = (0..40).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
        assert!(Cholesky::new(40, &dense, 1000).is_none());
    }
}
