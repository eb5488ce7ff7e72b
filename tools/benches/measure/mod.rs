//! Timing and tables, for every benchmark.
//!
//! Contenders take turns, so that whatever else the machine does falls on them alike, and only medians
//! and their ratios are reported. Under `cargo test` a benchmark runs small, to show that it still works.

use std::time::{Duration, Instant};

/// Whether this is `cargo bench` and not `cargo test`.
pub fn is_full_run() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// The median time of one call of each contender.
///
/// In each of `turns` turns a contender is called `warm_up` times untimed, to win the caches back from
/// the one before, and then `timed` times.
pub fn medians<const N: usize>(
    turns: usize,
    warm_up: usize,
    timed: usize,
    mut contenders: [&mut dyn FnMut(); N],
) -> [Duration; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..turns {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            (0..warm_up).for_each(|_| contender());
            for _ in 0..timed {
                let started = Instant::now();
                contender();
                samples.push(started.elapsed());
            }
        }
    }
    samples.map(|mut samples| {
        samples.sort_unstable();
        samples[samples.len() / 2]
    })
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
