//! Runs the seeds and the regression cases of every target.

use super::*;
use crate::world::Random;

const TARGETS: [(&str, FuzzTarget); 9] = [
    ("packet", PACKET),
    ("blob", BLOB),
    ("control", CONTROL),
    ("journal", JOURNAL),
    ("save", SAVE),
    ("level", LEVEL),
    ("phd", PHD),
    ("map", MAP),
    ("tiles", TILES),
];

#[test]
fn every_seed_is_accepted_and_some_mutations_are_rejected() {
    let mut random = Random::new(1);
    for (name, FuzzTarget { seeds, mutate, run }) in TARGETS {
        let seeds = seeds();
        for seed in &seeds {
            assert_eq!(run(seed), Ok(()), "{name}: {:.2000}", String::from_utf8_lossy(seed));
        }
        let mut input = seeds[0].clone();
        let is_refused = |_| {
            input = mutate(&input, &seeds, &mut random);
            run(&input).is_err()
        };
        assert!((0..500).any(is_refused), "{name}");
    }
}

/// Each case is a line that says what is special about it and, after `=>`, words of its refusal or `accepted`.
/// Its input follows.
fn replay(target: FuzzTarget, cases: &str) {
    for case in cases.split("\n\n") {
        let (title, input) = case.split_once('\n').unwrap();
        let (expected, outcome) = (title.split_once(" => ").unwrap().1, (target.run)(input.as_bytes()));
        let outcome = outcome.err().unwrap_or_else(|| "accepted".into());
        assert!(outcome.contains(expected), "{title}, but: {outcome}");
    }
}

#[test]
fn the_regression_cases_for_requests_pass() {
    replay(CONTROL, include_str!("findings/control.txt"));
}

#[test]
fn the_regression_cases_for_journals_pass() {
    replay(JOURNAL, include_str!("findings/journal.txt"));
}

#[test]
fn the_regression_cases_for_saves_pass() {
    replay(SAVE, include_str!("findings/save.txt"));
}
