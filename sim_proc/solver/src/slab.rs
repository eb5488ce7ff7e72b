//! A slab: a list whose items keep their indices when others are removed.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Slab<T> {
    pub slots: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slab<T> {
    pub fn insert(&mut self, item: T) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[number as usize] = Some(item);
        number
    }

    pub fn remove(&mut self, number: u32) -> T {
        self.free.push(number);
        self.slots[number as usize].take().expect("an item is removed once")
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.slots).filter_map(|(number, slot)| Some((number, slot.as_ref()?)))
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        self.slots[number as usize].as_ref().expect("nothing names an item that was removed")
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    fn index_mut(&mut self, number: u32) -> &mut T {
        self.slots[number as usize].as_mut().expect("nothing names an item that was removed")
    }
}

/// Sets `list[number]`, for a list that runs beside a slab.
pub(crate) fn put<T: Clone>(list: &mut Vec<T>, number: u32, item: T) {
    match list.get_mut(number as usize) {
        Some(slot) => *slot = item,
        None => list.resize(number as usize + 1, item),
    }
}
