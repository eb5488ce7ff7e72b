//! Starting children that can't outlive their parent, and signalling them.

use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use crate::transport::os::checked;

/// What the launcher sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// Asks to save and exit.
    Terminate,
    /// Wakes a stopped process, so that it can.
    Continue,
    /// Ends it at once.
    Kill,
}

/// Signals a child from [`spawn_tethered`] and all that it has started.
pub fn signal_group(child: &Child, signal: Signal) {
    let number = match signal {
        Signal::Terminate => libc::SIGTERM,
        Signal::Continue => libc::SIGCONT,
        Signal::Kill => libc::SIGKILL,
    };
    // SAFETY: it takes no pointers. Failure means that the group is gone already.
    unsafe { libc::killpg(child.id() as libc::pid_t, number) };
}

/// Ends one process at once, as a crash would.
pub fn kill(pid: u32) {
    // Zero and what is negative name whole groups.
    if let Ok(pid @ 2..) = libc::pid_t::try_from(pid) {
        // SAFETY: it takes no pointers. Failure means that the process is gone already.
        unsafe { libc::kill(pid, libc::SIGKILL) };
    }
}

/// Has every child inherit a file, so that a lock on it lasts until the last of them is gone.
pub fn bequeath(file: &File) -> io::Result<()> {
    // SAFETY: it takes no pointers, and the file is open.
    checked(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0) }).map(drop)
}

/// When this closes, as it does however its process dies, the child's whole group gets SIGTERM.
pub struct Tether {
    _open: PipeWriter,
}

/// Starts a child in a process group of its own, out of reach of the terminal's Ctrl-C.
///
/// On Linux it is killed when the calling *thread* ends, unless it takes up a
/// [`Lifeline`](super::Lifeline). Elsewhere only a lifeline tells it of its parent's death.
pub fn spawn_tethered(mut command: Command) -> io::Result<(Child, Tether)> {
    let (child_end, parent_end) = io::pipe()?;
    let (pipe, parent) = (child_end.as_raw_fd(), std::process::id());
    // SAFETY: the closure makes only system calls, which are safe between `fork` and `exec`.
    unsafe { command.process_group(0).pre_exec(move || tie_to_parent(pipe, parent)) };
    Ok((command.spawn()?, Tether { _open: parent_end }))
}

#[cfg(target_os = "linux")]
fn tie_to_parent(pipe: libc::c_int, parent: u32) -> io::Result<()> {
    /// Missing from `libc`.
    const F_SETSIG: libc::c_int = 10;

    // SAFETY: none of these takes a pointer, and the pipe is open.
    unsafe {
        checked(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong))?;
        if libc::getppid() as u32 != parent {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        // That reaches only the child, and not what a shell script starts. For those the kernel
        // signals the group when the pipe, which they inherit, loses its writer.
        checked(libc::fcntl(pipe, libc::F_SETFD, 0))?;
        checked(libc::fcntl(pipe, libc::F_SETOWN, -libc::getpid()))?;
        checked(libc::fcntl(pipe, F_SETSIG, libc::SIGTERM))?;
        checked(libc::fcntl(pipe, libc::F_SETFL, libc::O_ASYNC))?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn tie_to_parent(_: libc::c_int, _: u32) -> io::Result<()> {
    Ok(())
}

/// Trades being killed at the launcher's death for being woken, so that the lifeline can wind down.
pub(super) fn outlive_launcher_briefly() {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no pointers.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGCONT as libc::c_ulong);
    }
}

/// Whether this process was started with a signal ignored, as `nohup` does with SIGHUP.
pub(super) fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: `sigaction` may be all zeroes, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
