//! Timing and tables, for every benchmark.
//!
//! Contenders take turns, so that whatever else the machine does falls on them alike, and only medians
//! and their ratios are reported. Under `cargo test` a benchmark runs small, to show that it still works.

#![allow(dead_code, unused_imports, reason = "each benchmark uses its own part")]

mod row;

use std::time::{Duration, Instant};

pub use row::{Row, Target};

/// Whether this is `cargo bench` and not `cargo test`.
pub fn is_full_run() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// The sample that this `share` of them are below.
pub fn quantile(samples: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() as f64 * share) as usize).min(samples.len() - 1)]
}

pub fn median(samples: impl Iterator<Item = f64>) -> f64 {
    quantile(samples, 0.5)
}

pub fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// What each contender took in each turn. A contender times itself, so it can leave out its preparations.
///
/// In a turn it is called `warm_up` times, to win the caches back from the one before, and then `timed`
/// times, of which the median counts.
pub fn take_turns<const N: usize>(
    turns: usize,
    warm_up: usize,
    timed: usize,
    mut contenders: [&mut dyn FnMut() -> Duration; N],
) -> Vec<[Duration; N]> {
    let turn = |contender: &mut &mut dyn FnMut() -> Duration| {
        (0..warm_up).for_each(|_| _ = contender());
        Duration::from_secs_f64(median((0..timed).map(|_| contender().as_secs_f64())))
    };
    (0..turns).map(|_| contenders.each_mut().map(turn)).collect()
}

/// The median time of one call of each contender, over such [turns](take_turns).
pub fn medians<const N: usize>(
    turns: usize,
    warm_up: usize,
    timed: usize,
    contenders: [&mut dyn FnMut(); N],
) -> [Duration; N] {
    let mut contenders = contenders.map(|contender| move || time(&mut *contender));
    let turns = take_turns(turns, warm_up, timed, contenders.each_mut().map(|timed| timed as &mut dyn FnMut() -> _));
    std::array::from_fn(|index| Duration::from_secs_f64(median(turns.iter().map(|turn| turn[index].as_secs_f64()))))
}

/// Prints a Markdown table, with its figures aligned to the right.
pub fn print_table<const N: usize>(header: [&str; N], rows: &[[String; N]]) {
    let width = |column: usize| {
        rows.iter().map(|row| &*row[column]).chain([header[column]]).map(|cell| cell.chars().count()).max()
    };
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or_default());
    let lines = [header.map(String::from), widths.map(|width| format!("{:->width$}", ":"))];
    for line in lines.iter().chain(rows) {
        let cells: Vec<_> = line.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        println!("| {} |", cells.join(" | "));
    }
}
