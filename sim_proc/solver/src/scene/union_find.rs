//! Union-find (disjoint sets) over indices.

pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least number in the set of `number`.
    pub fn find(&mut self, mut number: u32) -> u32 {
        loop {
            let parent = self.0[number as usize];
            if parent == number {
                return number;
            }
            self.0[number as usize] = self.0[parent as usize];
            number = parent;
        }
    }

    /// Says whether the two were in different sets.
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }
}
