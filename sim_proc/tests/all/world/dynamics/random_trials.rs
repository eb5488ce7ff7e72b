//! Running a test many times with drawn parameters, and saying which draws fail.

use std::fmt::{Debug, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use farfield_sim::glam::{DQuat, DVec3};
use farfield_sim::world::Random;

use super::time_scale;

const TRIALS: u64 = 8;

/// Runs `test` for each trial, and then fails with the parameters of all that failed.
///
/// `FARFIELD_TRIALS=N` runs `N` of them, and `FARFIELD_TRIAL=N` only the one of that number.
#[track_caller]
pub fn trials(seed: u64, test: impl Fn(&mut Draw)) {
    so_many_trials(TRIALS, seed, test);
}

#[track_caller]
pub fn so_many_trials(count: u64, seed: u64, test: impl Fn(&mut Draw)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let all = number("FARFIELD_TRIAL").map_or(0..number("FARFIELD_TRIALS").unwrap_or(count), |only| only..only + 1);
    let failure = |trial| {
        let mut draw = Draw { random: Random::new(seed << 32 | trial), trial, drawn: String::new() };
        let panic = catch_unwind(AssertUnwindSafe(|| test(&mut draw))).err()?;
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Some(format!("trial {trial}: {}\n    with{}", message.unwrap_or("a panic"), draw.drawn))
    };
    let failures: Vec<_> = all.clone().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} of {} trials failed\n{}", failures.len(), all.count(), failures.join("\n"));
}

/// The parameters of one trial. Each is noted under its name.
pub struct Draw {
    random: Random,
    trial: u64,
    drawn: String,
}

impl Draw {
    pub fn note<T: Debug>(&mut self, name: &str, value: T) -> T {
        write!(self.drawn, " {name} = {value:?};").unwrap();
        value
    }

    pub fn uniform(&mut self, name: &str, range: Range<f64>) -> f64 {
        let value = self.random.range(range);
        self.note(name, value)
    }

    /// Each power of ten is as likely as any other.
    pub fn log(&mut self, name: &str, range: Range<f64>) -> f64 {
        let value = self.random.range(range.start.ln()..range.end.ln()).exp();
        self.note(name, value)
    }

    pub fn count(&mut self, name: &str, range: Range<usize>) -> usize {
        let value = range.start + self.random.index(range.len());
        self.note(name, value)
    }

    /// Takes the choices in turn, so that a few trials try them all.
    pub fn each<T: Copy + Debug>(&mut self, name: &str, choices: &[T]) -> T {
        self.note(name, choices[self.trial as usize % choices.len()])
    }

    pub fn any<T: Copy + Debug>(&mut self, name: &str, choices: &[T]) -> T {
        let value = choices[self.random.index(choices.len())];
        self.note(name, value)
    }

    pub fn vector(&mut self, name: &str, components: Range<f64>) -> DVec3 {
        let value = DVec3::from([(); 3].map(|()| self.random.range(components.clone())));
        self.note(name, value)
    }

    pub fn direction(&mut self, name: &str) -> DVec3 {
        let value = self.unnamed_rotation() * DVec3::X;
        self.note(name, value)
    }

    pub fn rotation(&mut self, name: &str) -> DQuat {
        let value = self.unnamed_rotation();
        self.note(name, value)
    }

    /// From 1 mm to 1 km. The first two trials take those ends.
    pub fn size(&mut self) -> f64 {
        match self.trial {
            0 => self.note("size", 1e-3),
            1 => self.note("size", 1e3),
            _ => self.log("size", 1e-3..1e3),
        }
    }

    /// Of a cube of that size, of anything from foam to steel.
    pub fn mass(&mut self, size: f64) -> f64 {
        let volume = size.powi(3);
        self.log("mass", 10.0 * volume..8000.0 * volume)
    }

    /// From 1 to a million, which every third trial takes.
    pub fn mass_ratio(&mut self) -> f64 {
        if self.trial % 3 == 2 { self.note("mass ratio", 1e6) } else { self.log("mass ratio", 1.0..1e6) }
    }

    /// A tick rate that resolves a fall of `size` as 60 to 120 Hz do one of a metre.
    pub fn fine_rate(&mut self, size: f64) -> f64 {
        let least = 60.0 * time_scale(1.0) / time_scale(size);
        self.log("tick rate", least..2.0 * least)
    }

    /// A tick rate that games use, however small the bodies. Large ones get less, or they would hardly move in a test.
    pub fn usual_rate(&mut self, size: f64) -> f64 {
        self.fine_rate(size.max(1.0))
    }

    fn unnamed_rotation(&mut self) -> DQuat {
        DQuat::from_array([(); 4].map(|()| self.random.range(-1.0..1.0))).normalize()
    }
}

pub trait Quantity: Copy + Debug {
    fn distance_to(self, other: Self) -> f64;
}

impl Quantity for f64 {
    fn distance_to(self, other: Self) -> f64 {
        (self - other).abs()
    }
}

impl Quantity for DVec3 {
    fn distance_to(self, other: Self) -> f64 {
        self.distance(other)
    }
}

impl Quantity for DQuat {
    /// In radians.
    fn distance_to(self, other: Self) -> f64 {
        let turn = self.inverse() * other;
        2.0 * turn.xyz().length().atan2(turn.w.abs())
    }
}

#[track_caller]
pub fn near<T: Quantity>(what: &str, actual: T, expected: T, tolerance: f64) {
    let error = actual.distance_to(expected);
    assert!(error <= tolerance, "{what} is {actual:?}, not {expected:?}: off by {error:.3e}, past {tolerance:.3e}");
}

#[track_caller]
pub fn within(what: &str, actual: f64, range: Range<f64>) {
    assert!(range.contains(&actual), "{what} is {actual:?}, outside {range:?}");
}

#[test]
fn a_failure_names_its_trial_and_what_was_drawn() {
    let failure = catch_unwind(|| trials(0, |draw| near("the answer", draw.note("guess", f64::NAN), 1.0, 1e9)));
    let message = failure.unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains(": the answer is NaN, not 1.0") && message.contains("with guess = NaN;"), "{message}");
}
