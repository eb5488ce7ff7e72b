//! What stands between C and the kit: handles, sizes, errors and panics.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::coords::Convention;
use farfield_shm::kit::Viewer;

use crate::store::Store;
use crate::*;

/// No struct will ever be this large, so a `size` past it was never set.
const MAX_STRUCT_BYTES: usize = 4096;

pub(crate) struct Failure(pub FarfieldStatus, pub String);

pub(crate) type Outcome<T = FarfieldStatus> = Result<T, Failure>;

pub(crate) fn bad_argument(message: impl ToString) -> Failure {
    Failure(FARFIELD_ERROR_ARGUMENT, message.to_string())
}

/// A viewer, and all that it has lent to C.
pub(crate) struct Held {
    pub viewer: Viewer,
    pub store: Store,
    pub blob: Vec<u8>,
    pub message: CString,
}

struct Registry {
    last: FarfieldViewer,
    viewers: BTreeMap<FarfieldViewer, Arc<Mutex<Held>>>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { last: 0, viewers: BTreeMap::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
}

/// What went wrong in this thread's last call that failed. It lasts until the next one that does.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a call, and turns a failure or a panic into a status.
pub(crate) fn guarded(body: impl FnOnce() -> Outcome) -> FarfieldStatus {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(FARFIELD_ERROR_INTERNAL, format!("a fault in the library: {}", said.unwrap_or("a panic"))))
    });
    outcome.unwrap_or_else(|Failure(status, message)| {
        // A call from a thread's last destructors may find the message gone.
        let _ = ERROR.try_with(|error| error.replace(c_string(&message)));
        status
    })
}

/// As [`guarded`], for a call on a viewer.
pub(crate) fn with(handle: FarfieldViewer, body: impl FnOnce(&mut Held) -> Outcome) -> FarfieldStatus {
    guarded(|| {
        let held = registry().viewers.get(&handle).cloned().ok_or_else(|| unknown(handle))?;
        let broken =
            || Failure(FARFIELD_ERROR_INTERNAL, "this viewer has failed; detach it, and attach another".into());
        body(&mut *held.lock().map_err(|_| broken())?)
    })
}

pub(crate) fn register(make: impl FnOnce() -> Viewer) -> Outcome<FarfieldViewer> {
    let mut registry = registry();
    if registry.viewers.len() >= FARFIELD_MAX_VIEWERS as usize {
        return Err(Failure(FARFIELD_ERROR_LIMIT, format!("{FARFIELD_MAX_VIEWERS} viewers are attached; detach one")));
    }
    let held = Held { viewer: make(), store: Store::default(), blob: Vec::new(), message: CString::default() };
    let handle = registry.last + 1;
    registry.last = handle;
    registry.viewers.insert(handle, Arc::new(Mutex::new(held)));
    Ok(handle)
}

pub(crate) fn unregister(handle: FarfieldViewer) -> Outcome {
    let held = registry().viewers.remove(&handle);
    held.map(|_| FARFIELD_OK).ok_or_else(|| unknown(handle))
}

fn unknown(handle: FarfieldViewer) -> Failure {
    match handle {
        0 => Failure(FARFIELD_ERROR_NULL, "the viewer is 0; get one from farfield_attach".into()),
        _ => Failure(FARFIELD_ERROR_STALE, format!("viewer {handle} has been detached, or was never attached")),
    }
}

pub(crate) fn not_null<T>(pointer: *const T) -> Outcome<*const T> {
    let name = std::any::type_name::<T>().rsplit("::").next().filter(|name| name.starts_with("Farfield"));
    let failure = || Failure(FARFIELD_ERROR_NULL, format!("a pointer to a {} is NULL", name.unwrap_or("value")));
    (!pointer.is_null()).then_some(pointer).ok_or_else(failure)
}

/// The size that a struct of the caller's states. One from a later header may be larger than ours.
///
/// # Safety
/// `pointer` is null, or points to a struct that starts with its size.
unsafe fn stated_size<T>(pointer: *const T) -> Outcome<usize> {
    // SAFETY: as the caller promises.
    let (size, ours) = (unsafe { not_null(pointer)?.cast::<usize>().read_unaligned() }, size_of::<T>());
    let failure = || bad_argument(format!("a struct's size is {size}; set it to the struct's sizeof, {ours}"));
    (ours..=MAX_STRUCT_BYTES).contains(&size).then_some(size).ok_or_else(failure)
}

/// A copy of a struct of the caller's.
///
/// # Safety
/// `pointer` is null, or points to a valid struct that starts with its size.
pub(crate) unsafe fn read<T>(pointer: *const T) -> Outcome<T> {
    // SAFETY: as the caller promises, and it is large enough.
    unsafe { stated_size(pointer).map(|_| pointer.read_unaligned()) }
}

/// The caller's text.
///
/// # Safety
/// `pointer` is null, or points to a string that outlives the result.
pub(crate) unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a str> {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr(not_null(pointer)?) }.to_str().map_err(|_| bad_argument("a string isn't UTF-8"))
}

/// A struct of the caller's that is to be filled. It is checked first, so a refused call changes nothing.
pub(crate) struct Out<T> {
    pointer: *mut T,
    size: usize,
}

impl<T> Out<T> {
    /// # Safety
    /// `pointer` is null, or points to a writable struct that starts with its size, and outlives the result.
    pub unsafe fn new(pointer: *mut T) -> Outcome<Self> {
        // SAFETY: as the caller promises.
        Ok(Self { pointer, size: unsafe { stated_size(pointer) }? })
    }

    /// Writes `value`, if there is one. The struct keeps its size, and fields that this version lacks are zeroed.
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

pub(crate) fn convention(number: u32) -> Outcome<Convention> {
    let failure = || bad_argument(format!("there is no convention {number}; use a FARFIELD_CONVENTION_ value"));
    Convention::ALL.get(number as usize).copied().ok_or_else(failure)
}

/// The text up to its first zero.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use farfield_shm::WorldName;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_spoils_only_its_own_viewer() {
        let runtime = tempfile::tempdir().unwrap();
        let attach = || register(|| Viewer::attach(&WorldName::default().under(&runtime), Default::default()));
        let [spoiled, sound] = [attach(), attach()].map(|handle| handle.ok().unwrap());
        assert_eq!(with(spoiled, |_| panic!("on purpose")), FARFIELD_ERROR_INTERNAL);
        assert_eq!(ERROR.with_borrow(CString::clone), c"a fault in the library: on purpose");
        assert_eq!(
            [spoiled, sound].map(|handle| farfield_wait(handle, 0)),
            [FARFIELD_ERROR_INTERNAL, FARFIELD_NOTHING]
        );
        assert_eq!([spoiled, sound].map(|handle| farfield_detach(handle)), [FARFIELD_OK; 2]);
    }
}
