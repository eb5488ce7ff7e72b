//! A set of slots that never outgrows the table, however long it goes unread.

#[derive(Debug, Default)]
pub(super) struct SlotSet {
    is_marked: Vec<bool>,
    slots: Vec<u32>,
}

impl SlotSet {
    pub fn mark(&mut self, slot: u32) {
        let index = slot as usize;
        if self.is_marked.len() <= index {
            self.is_marked.resize(index + 1, false);
        }
        if !std::mem::replace(&mut self.is_marked[index], true) {
            self.slots.push(slot);
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Visits and unmarks every marked slot.
    pub fn take(&mut self, mut visit: impl FnMut(u32)) {
        for slot in self.slots.drain(..) {
            self.is_marked[slot as usize] = false;
            visit(slot);
        }
    }
}
