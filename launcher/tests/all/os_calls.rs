//! Only `shm_layout/src/os` makes calls that are specific to an operating system, so a port changes only that folder.

use std::fs;
use std::path::{Path, PathBuf};

const OS_FOLDER: &str = "shm_layout/src/os";
const PRODUCT_SOURCES: [&str; 7] = [
    "shm_layout/src",
    "shm_layout/ffi/src",
    "sim_proc/src",
    "sim_proc/solver/src",
    "render_proc/src",
    "tools/src",
    "launcher/src",
];

/// The crates, modules and types that belong to one system.
const SYSTEM_PATHS: [&str; 12] = [
    "std::os",
    "os::unix",
    "os::fd",
    "os::windows",
    "libc::",
    "nix::",
    "rustix::",
    "signal_hook",
    "shared_memory::",
    "windows_sys",
    "net::unix",
    "named_pipe",
];
const SYSTEM_TYPES: [&str; 3] = ["UnixStream", "UnixListener", "UnixDatagram"];
/// The files and environment variables that belong to one system.
const SYSTEM_FILES: [&str; 7] = ["/proc/", "/dev/", "/sys/", "\"/tmp", "\"/var", "\"TMPDIR", "\"XDG_"];
/// The `cfg` predicates that choose between systems.
const SYSTEM_PREDICATES: [&str; 5] = ["unix", "windows", "target_os", "target_family", "target_vendor"];

fn is_system_specific(line: &str) -> bool {
    let words = Vec::from_iter(line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let starts_word = |at: usize| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    SYSTEM_PATHS.iter().chain(&SYSTEM_FILES).any(|text| line.match_indices(text).any(|(at, _)| starts_word(at)))
        || has_any(&SYSTEM_TYPES)
        || (has_any(&["cfg", "cfg_attr"]) && has_any(&SYSTEM_PREDICATES))
}

/// A source file, split into the product's code and what only tests and fuzzers compile.
#[derive(Default)]
struct SourceFile<'a> {
    /// The lines of the product's code with their numbers, without those that are only a comment.
    code: Vec<(usize, &'a str)>,
    /// The modules in other files that this one declares only for tests.
    test_modules: Vec<&'a str>,
}

impl<'a> SourceFile<'a> {
    /// Splits formatted source, in which an item ends on a line with the indentation of its first.
    fn parse(text: &'a str) -> Self {
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let is_test_gate =
            |line: &str| ["#[cfg(test)]", "#[cfg(fuzzing)]", "#[cfg(any(test, fuzzing))]"].contains(&line.trim_start());
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with("//"));
        let mut file = Self::default();
        while let Some((number, line)) = lines.next() {
            if is_test_gate(line) {
                let ends_item = |next: &str| indentation(next) <= indentation(line) && next.ends_with([';', '}', ',']);
                let (_, last) = lines.find(|(_, next)| ends_item(next)).expect("an item follows its attribute");
                file.test_modules.extend(last.split_once("mod ").and_then(|(_, name)| name.strip_suffix(';')));
            } else {
                file.code.push((number, line));
            }
        }
        file
    }

    fn system_specific_lines(&self) -> impl Iterator<Item = &(usize, &'a str)> {
        self.code.iter().filter(|(_, line)| is_system_specific(line))
    }
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let visit = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => rust_files(&path),
        Some(extension) if extension == "rs" => vec![path],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| visit(entry.unwrap().path())).collect()
}

/// Returns each system-specific line of the product's code under a folder of the repository, with its path and number.
fn system_specific_lines(folder: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (mut found, mut test_modules) = (Vec::new(), Vec::new());
    for path in rust_files(&root.join(folder)) {
        let text = fs::read_to_string(&path).unwrap();
        let (file, path) = (SourceFile::parse(&text), path.strip_prefix(&root).unwrap());
        let owns_folder = ["mod.rs", "lib.rs", "main.rs"].iter().any(|name| path.ends_with(name));
        let module = if owns_folder { path.parent().unwrap().to_owned() } else { path.with_extension("") };
        test_modules.extend(file.test_modules.iter().map(|name| module.join(name)));
        for (number, line) in file.system_specific_lines() {
            found.push((module.clone(), format!("{}:{number}: {}", path.display(), line.trim())));
        }
    }
    found.retain(|(module, _)| !test_modules.iter().any(|tests| module.starts_with(tests)));
    found.into_iter().map(|(_, line)| line).collect()
}

#[test]
fn only_the_os_folder_makes_calls_that_are_specific_to_a_system() {
    let all = PRODUCT_SOURCES.into_iter().flat_map(system_specific_lines);
    let (inside, outside): (Vec<_>, Vec<_>) = all.partition(|line| Path::new(line).starts_with(OS_FOLDER));
    assert!(inside.iter().any(|line| line.contains("libc::shm_open")), "the search misses the calls in {OS_FOLDER}");
    assert!(outside.is_empty(), "move these behind the API of {OS_FOLDER}:\n{}", outside.join("\n"));
}

#[test]
fn each_kind_of_call_is_caught_but_not_comments_tests_or_portable_code() {
    let count = |source| SourceFile::parse(source).system_specific_lines().count();
    for source in [
        "use std::os::unix::fs::PermissionsExt;",
        "use std::{fs, os::fd::AsRawFd};",
        "unsafe { libc::getpid() };",
        "use signal_hook::consts::SIGINT;",
        "use tokio::net::{TcpStream, UnixStream};",
        "use tokio::net::unix::OwnedReadHalf;",
        "fs::read(\"/proc/self/status\")",
        "format!(\"enlarge /dev/shm\")",
        "#[cfg(unix)]",
        "#[cfg(not(target_os = \"linux\"))]",
        "if cfg!(windows) {",
        "#[cfg(test)]\nmod tests {\n    fn f() {}\n}\nuse std::os::unix;",
        "#[cfg(test)]\nmod tests;\nuse std::os::unix;",
    ] {
        assert_eq!(count(source), 1, "{source}");
    }
    for source in [
        "/// Reads `/proc/self/status`.",
        "use farfield_shm::os::LocalStream;",
        "let pairs = items.windows(2);",
        "#[cfg(target_arch = \"x86_64\")]",
        "let since = SystemTime::UNIX_EPOCH;",
        "#[cfg(test)]\nmod tests {\n    fn f() {}\n\n    use std::os::unix;\n}",
    ] {
        assert_eq!(count(source), 0, "{source}");
    }
    assert_eq!(SourceFile::parse("#[cfg(test)]\npub mod fuzz;\nmod real;").test_modules, ["fuzz"]);
}
