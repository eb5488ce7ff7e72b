//! The environment variables through which the launcher configures its children.

/// The environment variable that holds the address to which a child sends its heartbeat's handshake.
pub const LIFELINE_VARIABLE: &str = "FARFIELD_LIFELINE";
/// The environment variable that gives a simulation its default scene.
pub const SCENE_VARIABLE: &str = "FARFIELD_SCENE";
/// The environment variable that gives a simulation its default `--save`.
pub const SAVE_VARIABLE: &str = "FARFIELD_SAVE";
/// The environment variable that gives a simulation its default `--memory-budget`.
pub const MEMORY_BUDGET_VARIABLE: &str = "FARFIELD_MEMORY_BUDGET";
/// The environment variable that, set to 1, has a simulation reload its scene when that is edited.
pub const WATCH_VARIABLE: &str = "FARFIELD_WATCH";
/// The environment variable that has a simulation play back the save that it names.
pub const REPLAY_VARIABLE: &str = "FARFIELD_REPLAY";
/// The environment variable that, set to 1, has a replay check its hashes and exit.
pub const VERIFY_VARIABLE: &str = "FARFIELD_VERIFY";
/// The environment variable that, set to 1, tells a simulation that its save is deleted when the run ends.
pub const TEMPORARY_SAVE_VARIABLE: &str = "FARFIELD_TEMPORARY_SAVE";
/// The environment variable that names a file in which a child may keep state for its successor after a restart.
pub const NOTES_VARIABLE: &str = "FARFIELD_NOTES";
/// The environment variable that, set to 1, tells a child that it is a restart of an earlier one.
pub const RESUME_VARIABLE: &str = "FARFIELD_RESUME";
