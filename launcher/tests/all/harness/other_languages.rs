//! The renderers in other languages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::{Sandbox, skip};

fn renderers() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tools/renderers")
}

fn succeeds(program: &str, args: &[&str]) -> bool {
    Command::new(program).args(args).output().is_ok_and(|output| output.status.success())
}

pub fn python_package() -> PathBuf {
    renderers().join("python")
}

/// Python with the package on its path, or `None` if it lacks one of these `modules` and the test is skipped.
pub fn python(sandbox: &Sandbox, modules: &str) -> Option<Command> {
    if !succeeds("python3", &["-c", &format!("import {modules}")]) {
        skip(&format!("python3 with {modules}"));
        return None;
    }
    let mut command = sandbox.program("python3");
    command.env("PYTHONPATH", python_package()).env("PYTHONDONTWRITEBYTECODE", "1");
    Some(command)
}

/// The C renderer, built once against the shared library, or `None` if the test is skipped.
pub fn c_renderer(sandbox: &Sandbox) -> Option<Command> {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();

    if !succeeds("sdl2-config", &["--version"]) || !succeeds("make", &["--version"]) {
        skip("libsdl2-dev and make");
        return None;
    }
    let libraries = std::env::current_exe().unwrap().with_file_name("");
    let program = BUILT.get_or_init(|| {
        // A runner may give each test a process of its own, so each builds apart and then moves in.
        let (program, folder) =
            (Path::new(env!("CARGO_TARGET_TMPDIR")).join("farfield-sdl"), env!("CARGO_TARGET_TMPDIR"));
        let draft = tempfile::tempdir_in(folder).unwrap();
        let kit = libraries.join(format!("libfarfield_kit{}", std::env::consts::DLL_SUFFIX));
        let mut make = Command::new("make");
        make.current_dir(renderers().join("c")).arg(format!("KIT={}", kit.display()));
        let made = make.arg(format!("OUT={}", draft.path().join("program").display())).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        std::fs::rename(draft.path().join("program"), &program).unwrap();
        program
    });
    let mut command = sandbox.program(program.to_str().unwrap());
    command.env("LD_LIBRARY_PATH", libraries);
    Some(command)
}
