//! The checks at the C boundary: handles, struct sizes, errors and panics.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::coords::Convention;
use farfield_shm::kit::Viewer;

use crate::frame_storage::FrameStorage;
use crate::*;

/// No struct will ever be this large, so a larger `size` must be uninitialised.
const MAX_STRUCT_BYTES: usize = 4096;

pub(crate) struct CallError(pub FarfieldStatus, pub String);

pub(crate) type CallResult<T = FarfieldStatus> = Result<T, CallError>;

pub(crate) fn bad_argument(message: impl ToString) -> CallError {
    CallError(FARFIELD_ERROR_ARGUMENT, message.to_string())
}

/// A viewer, and the memory that C holds pointers into.
pub(crate) struct ViewerState {
    pub viewer: Viewer,
    pub storage: FrameStorage,
    pub blob: Vec<u8>,
    pub message: CString,
}

struct Registry {
    last: FarfieldViewer,
    viewers: BTreeMap<FarfieldViewer, Arc<Mutex<ViewerState>>>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { last: 0, viewers: BTreeMap::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
}

/// Returns the message of this thread's last failed call. It is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a call, and turns an error or a panic into a status.
pub(crate) fn guarded(body: impl FnOnce() -> CallResult) -> FarfieldStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(CallError(FARFIELD_ERROR_INTERNAL, format!("a fault in the library: {}", message.unwrap_or("a panic"))))
    });
    outcome.unwrap_or_else(|CallError(status, message)| {
        // The thread-local may already be gone if the call comes from a thread's destructors.
        let _ = ERROR.try_with(|error| error.replace(c_string(&message)));
        status
    })
}

/// Like [`guarded`], but also looks up and locks a viewer.
pub(crate) fn with_viewer(handle: FarfieldViewer, body: impl FnOnce(&mut ViewerState) -> CallResult) -> FarfieldStatus {
    guarded(|| {
        let state = registry().viewers.get(&handle).cloned().ok_or_else(|| unknown(handle))?;
        let broken =
            || CallError(FARFIELD_ERROR_INTERNAL, "this viewer has failed; detach it, and attach another".into());
        body(&mut *state.lock().map_err(|_| broken())?)
    })
}

pub(crate) fn register(make: impl FnOnce() -> Viewer) -> CallResult<FarfieldViewer> {
    let mut registry = registry();
    if registry.viewers.len() >= FARFIELD_MAX_VIEWERS as usize {
        return Err(CallError(
            FARFIELD_ERROR_LIMIT,
            format!("{FARFIELD_MAX_VIEWERS} viewers are attached; detach one"),
        ));
    }
    let state =
        ViewerState { viewer: make(), storage: FrameStorage::default(), blob: Vec::new(), message: CString::default() };
    let handle = registry.last + 1;
    registry.last = handle;
    registry.viewers.insert(handle, Arc::new(Mutex::new(state)));
    Ok(handle)
}

pub(crate) fn unregister(handle: FarfieldViewer) -> CallResult {
    let state = registry().viewers.remove(&handle);
    state.map(|_| FARFIELD_OK).ok_or_else(|| unknown(handle))
}

fn unknown(handle: FarfieldViewer) -> CallError {
    match handle {
        0 => CallError(FARFIELD_ERROR_NULL, "the viewer is 0; get one from farfield_attach".into()),
        _ => CallError(FARFIELD_ERROR_STALE, format!("viewer {handle} has been detached, or was never attached")),
    }
}

pub(crate) fn not_null<T>(pointer: *const T) -> CallResult<*const T> {
    let name = std::any::type_name::<T>().rsplit("::").next().filter(|name| name.starts_with("Farfield"));
    let failure = || CallError(FARFIELD_ERROR_NULL, format!("a pointer to a {} is NULL", name.unwrap_or("value")));
    (!pointer.is_null()).then_some(pointer).ok_or_else(failure)
}

/// Returns the `size` field of a caller's struct. A struct from a later header may be larger than `T`.
///
/// # Safety
/// `pointer` is null, or points to a struct that starts with its size.
unsafe fn declared_size<T>(pointer: *const T) -> CallResult<usize> {
    // SAFETY: guaranteed by the caller.
    let (size, ours) = (unsafe { not_null(pointer)?.cast::<usize>().read_unaligned() }, size_of::<T>());
    let failure = || bad_argument(format!("a struct's size is {size}; set it to the struct's sizeof, {ours}"));
    (ours..=MAX_STRUCT_BYTES).contains(&size).then_some(size).ok_or_else(failure)
}

/// Copies a caller's struct.
///
/// # Safety
/// `pointer` is null, or points to a valid struct that starts with its size.
pub(crate) unsafe fn read<T>(pointer: *const T) -> CallResult<T> {
    // SAFETY: guaranteed by the caller, and it is large enough.
    unsafe { declared_size(pointer).map(|_| pointer.read_unaligned()) }
}

/// Borrows a caller's string.
///
/// # Safety
/// `pointer` is null, or points to a string that outlives the result.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> CallResult<&'a str> {
    // SAFETY: guaranteed by the caller.
    unsafe { CStr::from_ptr(not_null(pointer)?) }.to_str().map_err(|_| bad_argument("a string isn't UTF-8"))
}

/// An output parameter. It is validated up front, so that a rejected call has no side effects.
pub(crate) struct OutParam<T> {
    pointer: *mut T,
    size: usize,
}

impl<T> OutParam<T> {
    /// # Safety
    /// `pointer` is null, or points to a writable struct that starts with its size, and outlives the result.
    pub unsafe fn new(pointer: *mut T) -> CallResult<Self> {
        // SAFETY: guaranteed by the caller.
        Ok(Self { pointer, size: unsafe { declared_size(pointer) }? })
    }

    /// Writes `value`, if there is one. The struct keeps its `size`, and fields that this version lacks are zeroed.
    pub fn fill(self, value: Option<T>) -> FarfieldStatus {
        let Some(value) = value else { return FARFIELD_NOTHING };
        // SAFETY: `new` found that it has `size` bytes, which are enough for a `T`.
        unsafe {
            self.pointer.cast::<u8>().write_bytes(0, self.size);
            self.pointer.write_unaligned(value);
            self.pointer.cast::<usize>().write_unaligned(self.size);
        }
        FARFIELD_OK
    }
}

pub(crate) fn convention(number: u32) -> CallResult<Convention> {
    let failure = || bad_argument(format!("there is no convention {number}; use a FARFIELD_CONVENTION_ value"));
    Convention::ALL.get(number as usize).copied().ok_or_else(failure)
}

/// Converts text to a C string, truncating it at its first zero.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use farfield_shm::WorldName;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_poisons_only_its_own_viewer() {
        let runtime = tempfile::tempdir().unwrap();
        let attach = || register(|| Viewer::attach(&WorldName::default().under(&runtime), Default::default()));
        let [poisoned, healthy] = [attach(), attach()].map(|handle| handle.ok().unwrap());
        assert_eq!(with_viewer(poisoned, |_| panic!("on purpose")), FARFIELD_ERROR_INTERNAL);
        assert_eq!(ERROR.with_borrow(CString::clone), c"a fault in the library: on purpose");
        assert_eq!(
            [poisoned, healthy].map(|handle| farfield_wait(handle, 0)),
            [FARFIELD_ERROR_INTERNAL, FARFIELD_NOTHING]
        );
        assert_eq!([poisoned, healthy].map(|handle| farfield_detach(handle)), [FARFIELD_OK; 2]);
    }
}
