//! Verifies that replaying a history gives its recorded hashes.

use std::fmt;

use serde::Serialize;

use super::{ReplayProgress, ReplayStep, Replayer, Run, RunError, TickId};
use crate::commands::format_hash;
use crate::world::World;

/// The most differences that a report names.
const MAX_LISTED_DIFFERENCES: usize = 32;

/// The result of a verification. Its field names are the keys that `--json` prints.
#[derive(Debug, Default, Serialize)]
pub struct VerifyReport {
    pub verified: bool,
    /// The number of ticks that gave their recorded hash.
    pub ticks_checked: u64,
    /// Where the replay ended, or first differed.
    #[serde(flatten)]
    pub tick_id: TickId,
    /// The state hash at that tick.
    pub hash: String,
    /// The number of stretches that an earlier build of the game recorded, and that this one plays differently.
    pub stretches_skipped: u64,
    /// Why the verification failed, if it did.
    pub problem: Option<String>,
    pub differences: Option<Differences>,
}

/// How the replayed world differs from the first checkpoint after it diverged.
#[derive(Debug, Serialize)]
pub struct Differences {
    pub checkpoint_tick: u64,
    pub count: usize,
    /// The first few differences: entities by name and id, frozen cells, the joints and the game's state.
    pub entities: Vec<String>,
}

/// Replays all of history. It stops early if `should_continue`, which is called before each entry, returns false.
pub fn verify(
    mut replayer: Replayer,
    mut run: Run,
    mut should_continue: impl FnMut(&World, ReplayProgress) -> bool,
) -> Result<VerifyReport, RunError> {
    let mut report = VerifyReport::default();
    let last_build = replayer.checkpoints().last().map(|checkpoint| checkpoint.origin.build.clone());
    let mut stretch = replayer.checkpoint_here().unwrap_or_default();
    let mut diverged = false;
    report.problem = loop {
        let tick = run.tick_id().tick;
        if !should_continue(run.world(), replayer.progress()) {
            break Some(format!("stopped at tick {tick}"));
        }
        match replayer.advance(&mut run)? {
            ReplayStep::Inputs => {}
            ReplayStep::Tick { hash_matches: true } => report.ticks_checked += 1,
            ReplayStep::Tick { hash_matches: false }
                if Some(&replayer.checkpoints()[stretch].origin.build) != last_build.as_ref() =>
            {
                let Some(next) = replayer.skip_stretch()? else { break Some("its last stretch is damaged".into()) };
                (run, stretch) = (next, replayer.checkpoint_here().unwrap_or_default());
                report.stretches_skipped += 1;
            }
            ReplayStep::Tick { hash_matches: false } => {
                diverged = true;
                let caveat = if replayer.is_exact() { "" } else { ", after a checkpoint that isn't bit-exact here" };
                break Some(format!("tick {} is the first that differs{caveat}", run.tick_id().tick));
            }
            ReplayStep::Jump { damage: Some(damage) } | ReplayStep::End { damage: Some(damage) } => {
                break Some(format!("history can't be followed past tick {tick}: {damage}"));
            }
            ReplayStep::Jump { damage: None } => stretch = replayer.checkpoint_here().unwrap_or_default(),
            ReplayStep::End { damage: None } => break None,
        }
    };
    (report.verified, report.tick_id, report.hash) = (report.problem.is_none(), run.tick_id(), format_hash(run.hash()));
    if diverged {
        report.differences = differences(&mut replayer, run, should_continue)?;
    }
    Ok(report)
}

fn differences(
    replayer: &mut Replayer,
    mut run: Run,
    mut should_continue: impl FnMut(&World, ReplayProgress) -> bool,
) -> Result<Option<Differences>, RunError> {
    while should_continue(run.world(), replayer.progress()) {
        if let Some(index) = replayer.checkpoint_here()
            && let Some(recorded) = replayer.restore_first(index..index + 1)?
        {
            let mut names = run.differences(&recorded);
            let count = names.len();
            names.truncate(MAX_LISTED_DIFFERENCES);
            return Ok(Some(Differences { checkpoint_tick: recorded.tick_id().tick, count, entities: names }));
        }
        if matches!(replayer.advance(&mut run)?, ReplayStep::Jump { .. } | ReplayStep::End { .. }) {
            break;
        }
    }
    Ok(None)
}

impl fmt::Display for VerifyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks_checked, tick_id: TickId { timeline, tick }, hash, stretches_skipped, .. } = self;
        match &self.problem {
            None => {
                write!(f, "verified {ticks_checked} ticks, to tick {tick} of timeline {timeline}, with hash {hash}")?
            }
            Some(problem) => write!(f, "not verified: on timeline {timeline}, {problem}")?,
        }
        if *stretches_skipped > 0 {
            write!(
                f,
                "\nskipped {stretches_skipped} stretch(es) that an earlier build recorded and this one plays differently"
            )?;
        }
        let Some(Differences { checkpoint_tick, count, entities }) = &self.differences else { return Ok(()) };
        write!(f, "\nat the next checkpoint, tick {checkpoint_tick}, ")?;
        match count {
            0 => write!(f, "no entity differs"),
            ..=MAX_LISTED_DIFFERENCES => write!(f, "these differ: {}", entities.join(", ")),
            _ => write!(f, "these differ: {} and {} more", entities.join(", "), count - MAX_LISTED_DIFFERENCES),
        }
    }
}
