//! The order in which things leave memory.

use super::prediction::Path;
use crate::world::Lot;

/// What a tick has read stays for this many more, whatever the budget. Bodies at the edge of the live
/// area read the frozen cells beside them again and again.
pub(super) const PINNED_TICKS: u64 = 30;

/// All that is in memory and could leave it.
pub(super) struct Residency {
    /// Each with the seconds until it is needed. The first to go is last.
    leavers: Vec<(f64, Lot)>,
    /// The bytes that must stay.
    pub pinned: u64,
}

impl Residency {
    pub fn rank(lots: Vec<Lot>, paths: &[Path], tick: u64) -> Self {
        let is_pinned = |lot: &Lot| lot.read_in.is_some_and(|read| tick.saturating_sub(read) < PINNED_TICKS);
        let (pinned, free): (Vec<_>, Vec<_>) = lots.into_iter().partition(is_pinned);
        let rank = |lot: Lot| {
            let paths = paths.iter().filter(|path| path.space == lot.space);
            let seconds = paths.clone().filter_map(|path| path.seconds_until(lot.extent)).fold(f64::INFINITY, f64::min);
            let metres = paths.map(|path| lot.extent.distance(path.position)).fold(f64::INFINITY, f64::min);
            (seconds, metres, lot)
        };
        let mut ranked: Vec<_> = free.into_iter().map(rank).collect();
        // Of what no path leads to, the nearest is likeliest to be wanted after a turn.
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Self {
            leavers: ranked.into_iter().map(|(seconds, _, lot)| (seconds, lot)).collect(),
            pinned: pinned.iter().map(|lot| lot.bytes).sum(),
        }
    }

    /// Takes what is least soon needed, if that is later than `seconds`.
    pub fn take_later_than(&mut self, seconds: f64) -> Option<Lot> {
        self.leavers.pop_if(|(needed, _)| *needed > seconds).map(|(_, lot)| lot)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Weak;

    use farfield_shm::coords::SpaceId;
    use glam::DVec3;

    use super::*;
    use crate::content::Extent;
    use crate::world::Parcel;

    #[test]
    fn what_is_behind_leaves_before_what_is_farther_ahead_and_what_a_tick_reads_stays() {
        let lot = |(x, read_in)| Lot {
            cargo: Weak::<Parcel>::new(),
            space: SpaceId::ROOT,
            extent: Extent::around(DVec3::X * x, 8.0),
            bytes: 100,
            is_generated: false,
            read_in,
        };
        let lots = [(150.0, None), (-120.0, Some(10)), (-900.0, Some(999)), (300.0, None), (-500.0, None)];
        let path = Path::new(SpaceId::ROOT, DVec3::ZERO, DVec3::X * 60.0, 64.0, 16.0);
        let mut residency = Residency::rank(lots.map(lot).into(), &[path], 1_000);
        let mut leavers = |seconds| -> Vec<_> {
            std::iter::from_fn(|| residency.take_later_than(seconds)).map(|lot| lot.extent.centre().x).collect()
        };
        assert_eq!(leavers(2.0), [-500.0, -120.0, 300.0]);
        assert_eq!(leavers(0.0), [150.0]);
        assert_eq!(residency.pinned, 100);
    }
}
