//! The order in which chunks are evicted from memory.

use super::observer_prediction::PredictedPath;
use crate::state::ResidencyEntry;

/// A chunk that a tick has read stays in memory for this many ticks, whatever the budget. Bodies at the edge of the
/// live area read the frozen cells beside them repeatedly.
pub(super) const PINNED_TICKS: u64 = 30;

/// The chunks in memory that may be evicted.
pub(super) struct EvictionQueue {
    /// Each chunk with the seconds until it is needed. The next to be evicted is last.
    candidates: Vec<(f64, ResidencyEntry)>,
    /// The bytes of the chunks that can't be evicted.
    pub pinned: u64,
}

impl EvictionQueue {
    pub fn rank(entries: Vec<ResidencyEntry>, paths: &[PredictedPath], tick: u64) -> Self {
        let is_pinned =
            |entry: &ResidencyEntry| entry.read_in.is_some_and(|read| tick.saturating_sub(read) < PINNED_TICKS);
        let (pinned, unpinned): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_pinned);
        let rank = |entry: ResidencyEntry| {
            let paths = paths.iter().filter(|path| path.space == entry.space);
            let seconds =
                paths.clone().filter_map(|path| path.seconds_until(entry.extent)).fold(f64::INFINITY, f64::min);
            let metres = paths.map(|path| entry.extent.distance(path.position)).fold(f64::INFINITY, f64::min);
            (seconds, metres, entry)
        };
        let mut ranked: Vec<_> = unpinned.into_iter().map(rank).collect();
        // Among chunks that no path reaches, the nearest is the likeliest to be needed after a turn.
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Self {
            candidates: ranked.into_iter().map(|(seconds, _, entry)| (seconds, entry)).collect(),
            pinned: pinned.iter().map(|entry| entry.bytes).sum(),
        }
    }

    /// Removes the chunk that is needed last, if that is more than `seconds` from now.
    pub fn pop_if_later_than(&mut self, seconds: f64) -> Option<ResidencyEntry> {
        self.candidates.pop_if(|(needed, _)| *needed > seconds).map(|(_, entry)| entry)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Weak;

    use farfield_shm::coords::SpaceId;
    use glam::DVec3;

    use super::*;
    use crate::content::Extent;
    use crate::state::FrozenChunk;

    #[test]
    fn chunks_behind_are_evicted_before_farther_chunks_ahead_and_recently_read_chunks_stay() {
        let entry = |(x, read_in)| ResidencyEntry {
            value: Weak::<FrozenChunk>::new(),
            space: SpaceId::ROOT,
            extent: Extent::around(DVec3::X * x, 8.0),
            bytes: 100,
            is_generated: false,
            read_in,
        };
        let entries = [(150.0, None), (-120.0, Some(10)), (-900.0, Some(999)), (300.0, None), (-500.0, None)];
        let path = PredictedPath::new(SpaceId::ROOT, DVec3::ZERO, DVec3::X * 60.0, 64.0, 16.0);
        let mut queue = EvictionQueue::rank(entries.map(entry).into(), &[path], 1_000);
        let mut candidates = |seconds| -> Vec<_> {
            std::iter::from_fn(|| queue.pop_if_later_than(seconds)).map(|entry| entry.extent.centre().x).collect()
        };
        assert_eq!(candidates(2.0), [-500.0, -120.0, 300.0]);
        assert_eq!(candidates(0.0), [150.0]);
        assert_eq!(queue.pinned, 100);
    }
}
