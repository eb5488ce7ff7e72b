//! The policy that decides which checkpoints a save keeps.

use crate::limits::{MAX_JOURNAL_ENTRIES, MAX_STRETCHES, RECENT_CHECKPOINTS};

/// What the policy needs to know about a checkpoint.
#[derive(Clone, Copy)]
pub struct CheckpointInfo {
    pub entry: u64,
    pub pinned: bool,
}

/// Returns whether to keep each of `checkpoints`, which are oldest first.
///
/// The newest few are kept, and so is the start of each stretch. Any other is removed if the gap that it leaves is at
/// most half its own age, so the number kept grows with the logarithm of the history's length. Everything beyond the
/// limits on stretches and entries is removed.
pub fn keep(checkpoints: &[CheckpointInfo]) -> Vec<bool> {
    let mut kept = vec![false; checkpoints.len()];
    let head = checkpoints.last().map_or(0, |info| info.entry);
    let (mut newer, mut stretches) = (head, 0);
    for (index, info) in checkpoints.iter().enumerate().rev() {
        let recent = checkpoints.len() - index <= RECENT_CHECKPOINTS;
        let age = head - info.entry;
        if !recent && (stretches >= MAX_STRETCHES || age > MAX_JOURNAL_ENTRIES) {
            break;
        }
        stretches += usize::from(info.pinned);
        let bridges = index.checked_sub(1).is_none_or(|older| newer - checkpoints[older].entry > age / 2);
        if recent || info.pinned || bridges {
            (kept[index], newer) = (true, info.entry);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Prunes after every new checkpoint, as a save does.
    fn survivors(count: u64, spacing: u64, pinned: impl Fn(u64) -> bool) -> Vec<u64> {
        let mut checkpoints = Vec::new();
        for index in 0..count {
            checkpoints.push(CheckpointInfo { entry: index * spacing, pinned: pinned(index) });
            let mut kept = keep(&checkpoints).into_iter();
            checkpoints.retain(|_| kept.next() == Some(true));
        }
        checkpoints.iter().map(|info| info.entry / spacing).collect()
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
