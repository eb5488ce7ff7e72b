//! Names the shared library, and keeps it loaded: a viewer's threads may outlive `dlclose` by a moment.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete,-soname,libfarfield_kit.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
