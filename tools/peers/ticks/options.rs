//! The command line.

use std::path::PathBuf;

use crate::Outcome;
use crate::cases::{CASES, Case};

pub const USAGE: &str = "\
usage: tools/speed ticks [SCENE...] [OPTION...]

  SCENE               stacks, heap, piles, pyramid, ragdolls or cars; all by default
  --threads K         only with K threads, and not with 1 and then 2
  --runs N            how many times each scene is run from its start; 5 by default
  --ticks N           how many ticks of a run are timed, in place of the scene's own number
  --farfield PROGRAM  the build to measure; release/farfield in the target folder by default
  --write FOLDER      write the scenes there as Farfield reads them, and measure nothing";

pub struct Options {
    pub cases: Vec<&'static Case>,
    pub threads: Vec<u32>,
    pub runs: u32,
    pub ticks: Option<u32>,
    pub farfield: PathBuf,
    pub write: Option<PathBuf>,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Outcome<Self> {
        let farfield = std::env::current_exe()?.with_file_name("farfield");
        let mut options = Self { cases: Vec::new(), threads: vec![1, 2], runs: 5, ticks: None, farfield, write: None };
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or_else(|| format!("{argument} needs a value"));
            let count = |text: String| {
                text.parse()
                    .ok()
                    .filter(|&count| count > 0)
                    .ok_or_else(|| format!("{argument} takes a count, not {text}"))
            };
            match &*argument {
                "--threads" => options.threads = vec![count(value()?)?],
                "--runs" => options.runs = count(value()?)?,
                "--ticks" => options.ticks = Some(count(value()?)?),
                "--farfield" => options.farfield = value()?.into(),
                "--write" => options.write = Some(value()?.into()),
                name => {
                    let case = CASES.iter().find(|case| case.name == name);
                    options.cases.push(case.ok_or_else(|| format!("{name} is no scene or option\n{USAGE}"))?);
                }
            }
        }
        if options.cases.is_empty() {
            options.cases.extend(&CASES);
        }
        Ok(options)
    }
}
