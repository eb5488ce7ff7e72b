//! Tests of the C ABI, run from C programs.

#[path = "../../tests/all/sample_world.rs"]
mod sample_world;

use std::path::Path;
use std::process::Command;

use farfield_shm::{WorldName, Writer};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_what_cbindgen_makes_of_the_source() {
    let package = Path::new(PACKAGE);
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let (mut generated, path) = (Vec::new(), package.join("../include/farfield.h"));
    let bindings = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs")).generate();
    bindings.unwrap().write(&mut generated);
    if std::env::var_os("FARFIELD_WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let command = "FARFIELD_WRITE_HEADER=1 cargo test -p farfield-c";
    assert!(std::fs::read(&path).unwrap() == generated, "{} is out of date: run {command}", path.display());
}

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
}

/// Builds one of the C programs here against a library, and runs it beside a published world.
fn run(source: &str, library: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(&WorldName::default().under(&folder)).unwrap();
    sample_world::publish(&mut writer, 0, 5, 1..3);

    let (test, program) = (std::env::current_exe().unwrap(), folder.path().join("program"));
    let libraries = test.parent().unwrap();
    succeed(
        Command::new("cc")
            .args(["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I../include", source, "-o"])
            .args([&program, &libraries.join(library)])
            .args(["-lm", "-lpthread", "-ldl"])
            .current_dir(PACKAGE),
    );
    let mut program = Command::new(program);
    program.env("LD_LIBRARY_PATH", libraries).env("CARGO_PKG_VERSION", env!("CARGO_PKG_VERSION"));
    succeed(program.arg(folder.path()).env_remove("FARFIELD_NAME"));
}

#[test]
fn a_c_program_reads_a_frame_through_the_static_library() {
    run("tests/frame.c", "libfarfield_kit.a");
}

#[test]
fn the_shared_library_refuses_null_stale_and_missized_arguments() {
    run("tests/guards.c", &format!("libfarfield_kit{}", std::env::consts::DLL_SUFFIX));
}
