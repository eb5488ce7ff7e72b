//! A workaround for a misleading message from Mesa's graphics drivers.

/// Turns off Mesa's device-selection layer where `XDG_RUNTIME_DIR` is unset, as in most containers.
/// There the layer can find no Wayland display, and prints an error that looks like Farfield's own.
///
/// Call it first thing in `main`. It does nothing once the process has a second thread.
pub fn quieten_graphics_drivers() {
    let is_single_threaded = std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1);
    let is_unset = |name| std::env::var_os(name).is_none();
    if is_single_threaded && ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().all(is_unset) {
        // SAFETY: this is the only thread, so nothing else can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
