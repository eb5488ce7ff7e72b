//! The world that came through the faults is the one that its inputs give without any.

use serde_json::Value;

use crate::harness::{Sandbox, files_under};

/// Replays the save from its first tick in one process, and compares every hash, and the one in the last
/// simulation's `log`.
pub fn audit(sandbox: &Sandbox, log: &str) -> Result<String, String> {
    let end = log.lines().find_map(|line| line.split_once("stopped at tick ")?.1.split_once(", with hash "));
    let (tick, hash) = end.map(|(tick, hash)| (tick.parse::<u64>().unwrap(), hash)).ok_or("it never stopped")?;
    // A resume that wasn't exact begins a stretch, where the replay would take the saved world on trust.
    let header = |file| serde_json::from_slice(std::fs::read(file).ok()?.split(|&byte| byte == b'\n').next()?).ok();
    let headers: Vec<Value> = files_under(&sandbox.path("save/checkpoints")).into_iter().filter_map(header).collect();
    if let Some(header) = headers.iter().find(|header| header["tick"] != 0 && !header["begins"].is_null()) {
        return Err(format!("history begins afresh at tick {}: {}", header["tick"], header["begins"]));
    }
    // It takes as long as the history is, so it has no deadline.
    let replay = sandbox.command(&["replay", "save", "--verify", "--threads", "1", "--json"]).output().unwrap();
    let verdict: Value = serde_json::from_slice(&replay.stdout).map_err(|_| String::from_utf8_lossy(&replay.stderr))?;
    if verdict["verified"] != true || verdict["ticks_checked"] != tick || verdict["hash"] != hash {
        return Err(format!("the run ended at tick {tick} with hash {hash}, and its replay with {verdict}"));
    }
    Ok(format!("an uninterrupted replay gives the hash of all {tick} ticks, and ends on {hash}"))
}

#[test]
fn a_tick_that_went_differently_and_a_break_in_history_are_noticed() {
    let sandbox = super::sandbox();
    let run_to = |tick| sandbox.run(&["sim", "chaos.toml", "--save", "save", "--unpaced", "--ticks", tick]).stderr;
    let journal =
        |sql| rusqlite::Connection::open(sandbox.path("save/journal.sqlite")).unwrap().execute(sql, []).unwrap();
    let (middle, end) = (run_to("10"), run_to("20"));
    assert!(audit(&sandbox, &end).is_ok() && audit(&sandbox, &middle).is_err());
    journal("UPDATE entries SET hash = hash + 1 WHERE tick = 15");
    assert!(audit(&sandbox, &end).unwrap_err().contains("tick 15 is the first that differs"));

    std::fs::remove_file(sandbox.path("save/journal.sqlite")).unwrap();
    assert!(audit(&sandbox, &run_to("30")).unwrap_err().contains("begins afresh at tick 20"));
}
