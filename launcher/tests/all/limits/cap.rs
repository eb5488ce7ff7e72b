//! Running a test again, in a process whose memory and time are capped.

use std::io::Write;
use std::process::{Command, Output};

use crate::harness::Sandbox;

const CAPPED_VARIABLE: &str = "LIMITS_CAPPED";
/// Seconds that a trial may take beyond four times its cap, for waiting and for a loaded machine.
const SPARE_SECONDS: u32 = 150;

/// Runs the calling test's `trial` where it, and each process that it starts, may have so many
/// `mebibytes` of writable memory and `seconds` of a processor.
pub fn capped(mebibytes: u32, seconds: u32, trial: impl FnOnce(&Sandbox)) {
    if let Some(Output { status, stdout, stderr }) = run_again(mebibytes, seconds, trial) {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        // It may have said that it skips something.
        std::io::stderr().write_all(if status.success() { stderr.as_bytes() } else { &[] }).unwrap();
        assert!(status.success() && stdout.contains(" 1 passed"), "under the cap, {status}:\n{stdout}{stderr}");
    }
}

/// In the capped process this runs the trial, and gives nothing.
fn run_again(mebibytes: u32, seconds: u32, trial: impl FnOnce(&Sandbox)) -> Option<Output> {
    if std::env::var_os(CAPPED_VARIABLE).is_some() {
        trial(&Sandbox::new());
        return None;
    }
    let (kibibytes, deadline) = (mebibytes << 10, 4 * seconds + SPARE_SECONDS);
    let script =
        format!("ulimit -c 0 && ulimit -d {kibibytes} && ulimit -t {seconds} && exec timeout {deadline} \"$@\"");
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh"]).arg(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--include-ignored"]);
    // Stacks count as memory, so pools must not grow with the machine.
    command.envs(["RAYON_NUM_THREADS", "TOKIO_WORKER_THREADS", "LP_NUM_THREADS"].map(|name| (name, "2")));
    Some(command.env(CAPPED_VARIABLE, "1").env("RUST_BACKTRACE", "0").output().unwrap())
}

#[test]
fn the_cap_on_memory_stops_a_trial() {
    if let Some(output) = run_again(64, 10, |_| drop(std::hint::black_box(vec![1_u8; 65 << 20]))) {
        assert!(String::from_utf8_lossy(&output.stderr).contains("memory allocation"), "{output:?}");
    }
}

#[test]
fn the_cap_on_time_stops_what_a_trial_starts() {
    capped(256, 1, |sandbox| assert_eq!(sandbox.run(&["sim", "ball.toml", "--unpaced"]).code, None));
}
