//! Conversion of a C function's return value to a `Result`.

use std::io;

/// Turns a return value of −1 into the error that `errno` holds.
pub(super) fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
