//! Which checkpoints a save keeps.

use crate::limits::{MAX_JOURNAL_ENTRIES, MAX_STRETCHES, RECENT_CHECKPOINTS};

/// A checkpoint, as far as pruning cares.
#[derive(Clone, Copy)]
pub struct Mark {
    pub entry: u64,
    pub pinned: bool,
}

/// Whether to keep each of `marks`, which are oldest first.
///
/// The newest few stay, and so does the start of each stretch. Another goes if the gap that it leaves
/// is at most half its own age, so their number grows with the logarithm of the history's length. All
/// that is older than the limits on stretches and entries goes.
pub fn keep(marks: &[Mark]) -> Vec<bool> {
    let mut kept = vec![false; marks.len()];
    let head = marks.last().map_or(0, |mark| mark.entry);
    let (mut newer, mut stretches) = (head, 0);
    for (index, mark) in marks.iter().enumerate().rev() {
        let recent = marks.len() - index <= RECENT_CHECKPOINTS;
        let age = head - mark.entry;
        if !recent && (stretches >= MAX_STRETCHES || age > MAX_JOURNAL_ENTRIES) {
            break;
        }
        stretches += usize::from(mark.pinned);
        let bridges = index.checked_sub(1).is_none_or(|older| newer - marks[older].entry > age / 2);
        if recent || mark.pinned || bridges {
            (kept[index], newer) = (true, mark.entry);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Prunes after every new checkpoint, as a save does.
    fn survivors(count: u64, spacing: u64, pinned: impl Fn(u64) -> bool) -> Vec<u64> {
        let mut marks = Vec::new();
        for index in 0..count {
            marks.push(Mark { entry: index * spacing, pinned: pinned(index) });
            let mut kept = keep(&marks).into_iter();
            marks.retain(|_| kept.next() == Some(true));
        }
        marks.iter().map(|mark| mark.entry / spacing).collect()
    }

    #[test]
    fn ten_thousand_checkpoints_thin_to_a_few_dozen_spread_over_the_history() {
        let kept = survivors(10_000, 60, |index| index == 0 || index == 1_234);
        assert!(kept.len() <= 40, "{kept:?}");
        assert!(kept.starts_with(&[0]) && kept.contains(&1_234) && kept.ends_with(&[9_997, 9_998, 9_999]), "{kept:?}");
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] <= (10_000 - pair[0]) / 2 + 1), "{kept:?}");
    }

    #[test]
    fn history_beyond_the_limits_is_forgotten() {
        assert_eq!(survivors(100, 1, |_| true), Vec::from_iter(36..100));
        let oldest = survivors(100, 1_000_000, |index| index == 0)[0];
        assert!((79..=90).contains(&oldest), "{oldest}");
    }
}
