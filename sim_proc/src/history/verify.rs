//! Checking that a history, played again, gives its recorded hashes.

use std::fmt;

use serde::Serialize;

use super::{Fault, Headway, Moment, Playback, Played, Run, hash_text};
use crate::world::World;

/// Entities that a verdict lists.
const LISTED: usize = 32;

/// What playing a history again showed.
#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    pub verified: bool,
    /// Ticks that gave their recorded hash.
    pub ticks_checked: u64,
    /// Where playing ended, or first differed.
    #[serde(flatten)]
    pub moment: Moment,
    /// The state hash there.
    pub hash: String,
    /// Stretches that an earlier build of the game recorded, and that this one plays differently.
    pub stretches_skipped: u64,
    /// Why it isn't verified.
    pub problem: Option<String>,
    pub differences: Option<Differences>,
}

/// How the world differs from the first checkpoint after it went astray.
#[derive(Debug, Serialize)]
pub struct Differences {
    pub checkpoint_tick: u64,
    pub count: usize,
    /// The first few: entities by name and id, frozen cells, the joints and the game's state.
    pub entities: Vec<String>,
}

/// Plays all of history, or as much as `go_on` allows, which is asked before each entry.
pub fn verify(
    mut playback: Playback,
    mut run: Run,
    mut go_on: impl FnMut(&World, Headway) -> bool,
) -> Result<Verdict, Fault> {
    let mut verdict = Verdict::default();
    let last_build = playback.checkpoints().last().map(|checkpoint| checkpoint.origin.build.clone());
    let mut stretch = playback.checkpoint_here().unwrap_or_default();
    let mut astray = false;
    verdict.problem = loop {
        let tick = run.moment().tick;
        if !go_on(run.world(), playback.headway()) {
            break Some(format!("stopped at tick {tick}"));
        }
        match playback.advance(&mut run)? {
            Played::Inputs => {}
            Played::Tick { agrees: true } => verdict.ticks_checked += 1,
            Played::Tick { agrees: false }
                if Some(&playback.checkpoints()[stretch].origin.build) != last_build.as_ref() =>
            {
                let Some(next) = playback.skip_stretch()? else { break Some("its last stretch is damaged".into()) };
                (run, stretch) = (next, playback.checkpoint_here().unwrap_or_default());
                verdict.stretches_skipped += 1;
            }
            Played::Tick { agrees: false } => {
                astray = true;
                let excuse = if playback.is_exact() { "" } else { ", after a checkpoint that isn't bit-exact here" };
                break Some(format!("tick {} is the first that differs{excuse}", run.moment().tick));
            }
            Played::Leap { damage: Some(damage) } | Played::End { damage: Some(damage) } => {
                break Some(format!("history can't be followed past tick {tick}: {damage}"));
            }
            Played::Leap { damage: None } => stretch = playback.checkpoint_here().unwrap_or_default(),
            Played::End { damage: None } => break None,
        }
    };
    (verdict.verified, verdict.moment, verdict.hash) = (verdict.problem.is_none(), run.moment(), hash_text(run.hash()));
    if astray {
        verdict.differences = differences(&mut playback, run, go_on)?;
    }
    Ok(verdict)
}

fn differences(
    playback: &mut Playback,
    mut run: Run,
    mut go_on: impl FnMut(&World, Headway) -> bool,
) -> Result<Option<Differences>, Fault> {
    while go_on(run.world(), playback.headway()) {
        if let Some(index) = playback.checkpoint_here()
            && let Some(recorded) = playback.restore_first(index..index + 1)?
        {
            let mut names = run.differences(&recorded);
            let count = names.len();
            names.truncate(LISTED);
            return Ok(Some(Differences { checkpoint_tick: recorded.moment().tick, count, entities: names }));
        }
        if matches!(playback.advance(&mut run)?, Played::Leap { .. } | Played::End { .. }) {
            break;
        }
    }
    Ok(None)
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks_checked, moment: Moment { timeline, tick }, hash, stretches_skipped, .. } = self;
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
            ..=LISTED => write!(f, "these differ: {}", entities.join(", ")),
            _ => write!(f, "these differ: {} and {} more", entities.join(", "), count - LISTED),
        }
    }
}
