//! Each limit of docs/limits.md, tried just past it under a cap on memory and time.
//!
//! A trial names its limit as the page does, in quotes, and gets the value from [`most`] and its kin. The slow
//! ones are ignored: `cargo test -p farfield --test all limits:: -- --ignored` runs them.

mod boundary;
mod cap;
mod commands;
mod control;
mod games;
mod levels;
mod models;
mod network;
mod page;
#[cfg(feature = "render")]
mod pictures;
mod scenes;
mod stated;
mod worlds;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::cap::capped;
pub use self::stated::count;
use self::stated::{most, stated};
use crate::harness::{Running, Sandbox};
use crate::simulation::Line;

/// How much of a limit's edge is tried.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    /// The limit is accepted, and one more is refused.
    Both,
    /// Only the refusal, since the limit itself takes long.
    Past,
}

/// A limit on a count, and the input that has a given count.
type Counted<T> = (&'static str, Edge, fn(usize) -> T);

/// Tries every row, even after one has failed.
fn each<T>(rows: &[T], trial: impl Fn(&T)) {
    let fails = |at: &usize| catch_unwind(AssertUnwindSafe(|| trial(&rows[*at]))).is_err();
    assert_eq!(Vec::from_iter((0..rows.len()).filter(fails)), [0; 0], "these rows failed");
}

/// Asserts that a refusal gives the limit's value, as a number of its own.
#[track_caller]
fn assert_names(refusal: &str, limit: f64) {
    let words = refusal.split(|letter: char| !letter.is_ascii_alphanumeric() && !".-".contains(letter));
    let mut numbers = words.flat_map(|word| word.split("..")).filter_map(|word| word.parse::<f64>().ok());
    assert!(numbers.any(|number| number == limit), "{limit} is not in: {refusal:.2000}");
}

/// What `farfield check` says of a file that it must refuse: the file, the fault and a cure.
#[track_caller]
fn refusal_of(sandbox: &Sandbox, file: &str) -> String {
    sandbox.run(&["check", file]).expect(2, &[file, "help: "]).stderr
}

/// Writes each row's input to `file`, and checks that.
fn try_files<T: AsRef<[u8]>>(sandbox: &Sandbox, file: &str, rows: &[Counted<T>]) {
    each(rows, |&(limit, edge, make)| {
        sandbox.write(file, make(count(limit) + 1));
        assert_names(&refusal_of(sandbox, file), most(limit));
        if edge == Edge::Both {
            sandbox.write(file, make(count(limit)));
            sandbox.run(&["check", file]).expect(0, &[]);
        }
    });
}

/// A file of zeroes that takes no room.
fn write_sparse(sandbox: &Sandbox, file: &str, bytes: usize) {
    std::fs::File::create(sandbox.path(file)).unwrap().set_len(bytes as u64).unwrap();
}

/// `count` items, each made from its number, with `between` between them.
fn list(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(between)
}

/// Two sides whose product is `area`, of which the first is the least from 16 up.
fn sides(area: usize) -> [usize; 2] {
    let side = (16..=area).find(|side| area.is_multiple_of(*side)).unwrap();
    [side, area / side]
}

/// Starts a scene, paused, and connects to it.
fn start(sandbox: &Sandbox, scene: &str) -> (Running, Line) {
    sandbox.write("trial.toml", scene);
    (sandbox.start(&["sim", "trial.toml", "--paused"]), Line::open(sandbox))
}
