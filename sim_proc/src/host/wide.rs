//! Wider instructions, chosen at run time.
//!
//! Rapier's vectors get their width when it is compiled, and no attribute of ours reaches into it. So the choice
//! is between two programs: the one that was started, which runs on any processor, and a twin beside it that was
//! built for AVX2. Their arithmetic is the same, bit for bit.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Tells a twin the release of the program that it stands in for, since files' times don't show a downgrade.
const RELEASE_VARIABLE: &str = "FARFIELD_TWIN_OF";
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Becomes the twin, with the same process id and arguments, if there is one that this processor can run.
pub(super) fn become_wider_twin() {
    let Some(own) = std::env::current_exe().ok().filter(|_| has_avx2()) else { return };
    let twin = own.with_added_extension("avx2");
    // A link might lead back here.
    let Some(found) = twin.symlink_metadata().ok().filter(|found| found.is_file()) else { return };
    if found.modified().ok() < own.metadata().and_then(|own| own.modified()).ok() {
        return tracing::warn!("{} is older than this program, so it isn't used; build it again", twin.display());
    }
    tracing::info!("running {}", twin.display());
    let error = Command::new(&twin).args(std::env::args_os().skip(1)).env(RELEASE_VARIABLE, RELEASE).exec();
    tracing::warn!("can't run {}, so the simulation goes on without AVX2: {error}", twin.display());
}

/// Fails in a twin that a program of another release has become.
pub(super) fn check_release() -> io::Result<()> {
    let Some(other) = std::env::var(RELEASE_VARIABLE).ok().filter(|release| release != RELEASE) else { return Ok(()) };
    let own = std::env::current_exe()?;
    Err(io::Error::other(format!("{} is of {RELEASE}, not {other}; remove it, or build it again", own.display())))
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
