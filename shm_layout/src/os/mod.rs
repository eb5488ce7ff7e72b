//! Every call that is specific to an operating system, behind one portable API.
//!
//! The re-exports below are that API, and none of them exposes a type of `std::os` or `libc`. A port to another
//! system adds a folder beside `unix` with the same modules and items, and selects it here as `system`.

#[cfg(not(unix))]
compile_error!("Farfield supports only Unix systems");

mod types;
#[cfg(unix)]
mod unix;

#[cfg(unix)]
use self::unix as system;

#[cfg(feature = "tokio")]
pub use system::async_socket::{AsyncLocalListener, AsyncLocalStream};
pub use system::current_process::{open_current_executable, resident_bytes};
pub use system::file_lock::FolderLock;
pub(crate) use system::file_lock::{is_byte_locked, try_lock_byte};
pub use system::files::{FileStamp, find_program, symlink_file, sync_folder};
pub(crate) use system::files::{is_unlinked, read_exact_at, status_change_time, write_all_at};
pub use system::folders::{disk_temp_dir, short_temp_dir};
pub(crate) use system::folders::{fallback_runtime_dir, session_runtime_dir};
pub(crate) use system::futex::{wait_for_change, wake_all};
#[cfg(feature = "process")]
pub use system::graphics::quieten_graphics_drivers;
pub use system::local_socket::{LocalListener, LocalStream, StdListener};
pub(crate) use system::local_socket::{MAX_SOCKET_PATH_BYTES, SOCKET_SCHEME};
pub use system::permissions::{PRIVATE_FILE_HELP, is_world_accessible, open_private_file, private_folder_permissions};
pub(crate) use system::permissions::{
    create_private_folder, is_own_folder, is_writable, make_folder_private, set_writable,
};
#[cfg(feature = "process")]
pub(crate) use system::process_group::survive_parent_death;
#[cfg(feature = "process")]
pub use system::process_group::{ProcessGroup, kill, replace_process};
pub(crate) use system::segment::{SEGMENT_SCHEME, SHARED_MEMORY_HELP, Segment};
#[cfg(feature = "process")]
pub(crate) use system::signals::{exit_immediately, handle_stop_signals};
pub(crate) use types::ByteLock;
#[cfg(feature = "process")]
pub use types::Termination;
