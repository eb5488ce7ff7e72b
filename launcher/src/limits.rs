//! Every deadline and limit of supervision.

use std::time::Duration;

/// Seconds of silence after which a child counts as hung, unless `--hang-timeout` says otherwise.
pub const HANG_SECONDS: u32 = 15;
/// How long a simulation has to save and exit before it is killed.
pub const SIM_GRACE: Duration = Duration::from_secs(20);
/// How long any other child has, and a simulation that is still starting.
pub const SHORT_GRACE: Duration = Duration::from_secs(2);
/// How long a launcher waits for the children of a killed one to give up the world. They take 3 s at most.
pub const ORPHAN_PATIENCE: Duration = Duration::from_secs(10);

/// Crashes or hangs in a row, without progress, after which a child stays down.
pub const MAX_FAILURES: u32 = 5;
/// The same for kills from outside during start-up, which are seldom the child's fault.
pub const MAX_KILLS: u32 = 128;

/// Renderers that one launcher starts.
pub const MAX_RENDERERS: usize = 32;
/// Bytes in a request to a launcher, which carries its sender's environment, or in the answer.
pub const MAX_ORDER_BYTES: u64 = 4 << 20;
/// How long `farfield renderers` waits for a new renderer to get going.
pub const SWAP_TIMEOUT: Duration = Duration::from_secs(120);
/// Bytes in a line of a child's output. A longer one is passed on in pieces.
pub const MAX_LINE_BYTES: u64 = 4096;

// Tuning: nothing is refused past these, and nothing of the world is lost.

/// How often the supervisor looks at its children.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long renderers wait for a world before they start without one. A bad scene fails sooner, so no
/// window flashes.
pub const RENDERER_DELAY: Duration = Duration::from_secs(2);
/// The wait before the first restart. It doubles with each failure in a row.
pub const FIRST_BACKOFF: Duration = Duration::from_millis(100);
/// A child that has worked this long has made progress, unless it keeps failing at one tick.
pub const STEADY: Duration = Duration::from_secs(10);
/// How long a launcher waits for a caller to send its request, or to take the answer.
pub const CALLER_TIMEOUT: Duration = Duration::from_secs(2);
/// Lines of a child's output that are kept, to show why it failed.
pub const LAST_LINES: usize = 20;
/// How long a rebuilt program's file must stay unchanged before it is started.
pub const SETTLE: Duration = Duration::from_millis(300);
/// How long a rebuilt program must work before it becomes the one to fall back on.
pub const TRIAL: Duration = Duration::from_secs(1);
/// How long the launcher waits for the answer to a quick request.
pub const CONTROL_TIMEOUT: Duration = Duration::from_secs(10);
