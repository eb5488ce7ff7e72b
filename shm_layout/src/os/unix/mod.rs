//! The Unix implementation of the portable API. Each call that only Linux has comes with a fallback for other systems.

#[cfg(feature = "tokio")]
pub(super) mod async_socket;
pub(super) mod current_process;
mod errno;
pub(super) mod file_lock;
pub(super) mod files;
pub(super) mod folders;
pub(super) mod futex;
#[cfg(feature = "process")]
pub(super) mod graphics;
pub(super) mod local_socket;
pub(super) mod permissions;
#[cfg(feature = "process")]
pub(super) mod process_group;
pub(super) mod segment;
#[cfg(feature = "process")]
pub(super) mod signals;
