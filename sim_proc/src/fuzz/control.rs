//! The fuzz target for the control socket. An input is a sample's name, and then request lines.

use tempfile::TempDir;

use super::sample_worlds::{SAMPLES, SampleWorld};
use crate::content::Library;
use crate::history::{JournalInput, Save, recover};

pub fn seeds() -> Vec<Vec<u8>> {
    let paragraphs = |sample: &'static SampleWorld| {
        sample.script.split("\n\n").map(|lines| format!("{}\n{}\n", sample.name, lines.trim_end()).into_bytes())
    };
    SAMPLES.iter().flat_map(paragraphs).collect()
}

/// Serves the requests, and checks that whatever was accepted reads back from a journal and from a checkpoint.
pub fn run(input: &[u8]) -> Result<(), String> {
    let (sample, lines) = SampleWorld::named_by(input)?;
    if input.windows(7).any(|word| word == b"\"model\"") {
        return Err("it may name a file".into());
    }
    let mut session = SAMPLES[sample].begin();
    let outcomes = Vec::from_iter(lines.take(24).map(|line| session.serve(line)));
    if outcomes.iter().any(Result::is_ok) {
        session.carry_on().expect("nothing that a client asks halts a world");
        for input in session.entries.iter().flat_map(|entry| &entry.inputs) {
            let text = serde_json::to_string(input).expect("it is plain data");
            assert!(
                serde_json::from_str::<JournalInput>(&text).is_ok_and(|read| read == *input),
                "{input:?} is kept as {text}"
            );
        }
        let folder = TempDir::new().expect("there is a temporary folder");
        let save = Save::for_writing(folder.path()).expect("it is empty");
        save.begin(session.run.snapshot(0, None)).expect("any world can be saved");
        let resumed = recover(&save, &Library::default(), session.run.config().game, &mut |_, _| ());
        assert_eq!(resumed.expect("the save opens").run.hash(), session.run.hash(), "the save is of another world");
    }
    outcomes.into_iter().collect()
}
