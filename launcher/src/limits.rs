//! The timeouts and limits of supervision.

use std::time::Duration;

/// Seconds of silence after which a child counts as hung, unless `--hang-timeout` says otherwise.
pub const HANG_SECONDS: u32 = 15;
/// How long a simulation has to save and exit before it is killed.
pub const SIM_GRACE: Duration = Duration::from_secs(20);
/// How long any other child has to exit, and also a simulation that is still starting.
pub const SHORT_GRACE: Duration = Duration::from_secs(2);
/// How long a launcher waits for the children of a killed launcher to exit. They take 3 s at most.
pub const ORPHAN_PATIENCE: Duration = Duration::from_secs(10);

/// Crashes or hangs in a row, without progress, after which a child stays down.
pub const MAX_FAILURES: u32 = 5;
/// External kills in a row during start-up after which a child stays down. They are seldom the child's fault.
pub const MAX_KILLS: u32 = 128;

/// Renderers that one launcher starts.
pub const MAX_RENDERERS: usize = 32;
/// Bytes in a request to a launcher, which carries its sender's environment, or in the answer.
pub const MAX_ORDER_BYTES: u64 = 4 << 20;
/// How long `farfield renderers` waits for a new renderer to finish starting.
pub const SWAP_TIMEOUT: Duration = Duration::from_secs(120);
/// Bytes in a line of a child's output. A longer one is passed on in pieces.
pub const MAX_LINE_BYTES: u64 = 4096;

// Tuning: nothing is refused past these, and nothing of the world is lost.

/// How often the supervisor polls its children.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long renderers wait for a world before they start without one. A bad scene fails sooner, so no
/// window flashes.
pub const RENDERER_DELAY: Duration = Duration::from_secs(2);
/// The wait before the first restart. It doubles with each failure in a row.
pub const FIRST_BACKOFF: Duration = Duration::from_millis(100);
/// A child that has run this long counts as having made progress, unless it keeps failing at one tick.
pub const STABLE_UPTIME: Duration = Duration::from_secs(10);
/// How long a launcher waits for a client of its admin socket to send the request, or to read the reply.
pub const ADMIN_CLIENT_TIMEOUT: Duration = Duration::from_secs(2);
/// Lines of a child's output that are kept, to show why it failed.
pub const KEPT_OUTPUT_LINES: usize = 20;
/// How long a rebuilt program's file must stay unchanged before it is started.
pub const REBUILD_DEBOUNCE: Duration = Duration::from_millis(300);
/// How long a rebuilt program must run before it becomes the one to fall back on.
pub const TRIAL_UPTIME: Duration = Duration::from_secs(1);
/// How long the launcher waits for a reply on the simulation's control socket.
pub const CONTROL_TIMEOUT: Duration = Duration::from_secs(10);
