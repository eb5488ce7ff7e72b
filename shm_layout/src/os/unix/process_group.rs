//! Starting child processes that can't outlive their parent, and stopping them.

use std::io::{self, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use crate::os::types::Termination;

/// A child process together with every process that it starts.
#[derive(Debug)]
pub struct ProcessGroup {
    leader: Child,
    /// On Linux the whole group gets SIGTERM when this closes, as it does however the parent dies.
    _parent_death_pipe: PipeWriter,
}

impl ProcessGroup {
    /// Starts a child as the leader of a new group, which the terminal's Ctrl-C doesn't reach.
    ///
    /// On Linux the child is killed when the calling *thread* ends, unless it has connected its heartbeat. On other
    /// systems only the heartbeat tells it of its parent's death.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (child_end, parent_end) = io::pipe()?;
        let (pipe, parent) = (child_end.as_raw_fd(), std::process::id());
        // SAFETY: the closure makes only system calls, which are safe between `fork` and `exec`.
        unsafe { command.process_group(0).pre_exec(move || die_with_parent(pipe, parent)) };
        Ok(Self { leader: command.spawn()?, _parent_death_pipe: parent_end })
    }

    /// Returns the leader's process id.
    pub fn id(&self) -> u32 {
        self.leader.id()
    }

    /// Returns how the leader ended, or `None` while it is running.
    pub fn try_wait(&mut self) -> io::Result<Option<Termination>> {
        Ok(self.leader.try_wait()?.map(classify))
    }

    /// Waits for the leader to end.
    pub fn wait(&mut self) -> io::Result<Termination> {
        self.leader.wait().map(classify)
    }

    /// Asks every process in the group to save and exit, and resumes any that is suspended so that it can.
    pub fn terminate(&self) {
        self.signal(libc::SIGTERM);
        self.signal(libc::SIGCONT);
    }

    /// Ends every process in the group at once.
    pub fn kill(&self) {
        self.signal(libc::SIGKILL);
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: the call takes no pointers. Failure means that the group is gone already.
        unsafe { libc::killpg(self.leader.id() as libc::pid_t, signal) };
    }
}

fn classify(status: ExitStatus) -> Termination {
    match status.signal() {
        Some(signal @ (libc::SIGHUP | libc::SIGINT | libc::SIGKILL | libc::SIGTERM)) => Termination::Killed(signal),
        Some(signal) => Termination::Faulted(signal),
        None => Termination::Exited(status.code().unwrap_or_default() as u8),
    }
}

/// Ends one process at once, as a crash would.
pub fn kill(pid: u32) {
    // Zero and negative ids would name whole groups, and 1 is `init`.
    if let Ok(pid @ 2..) = libc::pid_t::try_from(pid) {
        // SAFETY: the call takes no pointers. Failure means that the process is gone already.
        unsafe { libc::kill(pid, libc::SIGKILL) };
    }
}

/// Runs `command` in place of this process, with the same standard streams. It returns only if that fails.
pub fn replace_process(mut command: Command) -> io::Error {
    command.exec()
}

/// Runs in a new child before `exec`, and arranges for the kernel to end its group when `parent` dies.
#[cfg(target_os = "linux")]
fn die_with_parent(pipe: libc::c_int, parent: u32) -> io::Result<()> {
    use super::errno::checked;

    /// The `libc` crate doesn't define this command.
    const F_SETSIG: libc::c_int = 10;

    // SAFETY: none of these calls takes a pointer, and the pipe is open.
    unsafe {
        checked(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong))?;
        if libc::getppid() as u32 != parent {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        // The parent-death signal reaches only the child, and not what a shell script starts. Those processes inherit
        // the pipe, and the kernel signals the whole group when the pipe loses its writer.
        checked(libc::fcntl(pipe, libc::F_SETFD, 0))?;
        checked(libc::fcntl(pipe, libc::F_SETOWN, -libc::getpid()))?;
        checked(libc::fcntl(pipe, F_SETSIG, libc::SIGTERM))?;
        checked(libc::fcntl(pipe, libc::F_SETFL, libc::O_ASYNC))?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn die_with_parent(_: libc::c_int, _: u32) -> io::Result<()> {
    Ok(())
}

/// Has this process resumed instead of killed when its parent dies, so that it can save before it exits.
pub(crate) fn survive_parent_death() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no pointers.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGCONT as libc::c_ulong);
    }
}
