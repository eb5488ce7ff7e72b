//! One row of the speed table, which `tools/speed` joins with the rest.

use std::fmt;
use std::time::Duration;

use super::quantile;

/// What Farfield should achieve beside a peer.
#[derive(Clone, Copy)]
pub enum Target {
    /// Its time is at most this many times the peer's.
    AtMost(f64),
    /// The peer's time is at least this many times its own.
    Faster(f64),
    /// The row only explains another.
    None,
    /// The same, for one of those that say how many times faster it is.
    NoneButFaster,
}

/// Prints as a line of a Markdown table.
pub struct Row<'a> {
    pub work: &'a str,
    pub beside: &'a str,
    pub target: Target,
    /// Farfield's time and the peer's, in each turn.
    pub turns: &'a [[Duration; 2]],
    /// Of Farfield's world after the last turn, if the work is physics. It adds a column.
    pub hash: Option<&'a str>,
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, beside, target, turns, hash } = self;
        let [ours, theirs] = [0, 1].map(|side| quantile(turns.iter().map(|turn| turn[side].as_secs_f64()), 0.5));
        let [ours, theirs] = [ours, theirs].map(Duration::from_secs_f64);
        let ratios = turns.iter().map(|&[ours, theirs]| match target {
            Target::Faster(_) | Target::NoneButFaster => theirs.div_duration_f64(ours),
            _ => ours.div_duration_f64(theirs),
        });
        let [low, ratio, high] = [0.1, 0.5, 0.9].map(|share| quantile(ratios.clone(), share));
        let verdict = |is_met| if is_met { "met" } else { "**missed**" };
        let (unit, target) = match *target {
            Target::AtMost(most) => ("×", format!("≤ {most}×, {}", verdict(ratio <= most))),
            Target::Faster(least) => ("× faster", format!("≥ {least}×, {}", verdict(ratio >= least))),
            Target::None => ("×", String::new()),
            Target::NoneButFaster => ("× faster", String::new()),
        };
        let hash = hash.map(|hash| format!(" `{hash}` |")).unwrap_or_default();
        write!(
            f,
            "| {work} | {beside} | {ours:.1?} | {theirs:.1?} | {ratio:.2}{unit} | {low:.2}–{high:.2} | {target} |{hash}"
        )
    }
}
