//! Sets the shared library's soname, and stops it from being unloaded, since a viewer's threads may briefly outlive
//! `dlclose`.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete,-soname,libfarfield_kit.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
