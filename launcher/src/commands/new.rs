//! `farfield new`: writes a starter scene and its schema.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use farfield_sim::content::Scene;

use super::print::print_result;
use crate::failure::CommandFailure;

/// The names and contents of the files. The scene names its schema in its first line, which is where editors look.
const FILES: [(&str, &str); 2] = [("scene.toml", include_str!("starter.toml")), ("scene.schema.json", Scene::SCHEMA)];

#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to write it in. It is made if need be, and nothing in it is overwritten.
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

pub fn new(args: &NewArgs) -> Result<ExitCode, CommandFailure> {
    let paths = FILES.map(|(name, _)| args.dir.join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(CommandFailure::bad_input(format!("{} is there already; name another folder", taken.display())));
    }
    std::fs::create_dir_all(&args.dir).map_err(|error| write_failure(&args.dir, &error))?;
    for (path, (_, text)) in paths.iter().zip(FILES) {
        File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| write_failure(path, &error))?;
    }
    let scene = paths[0].to_string_lossy();
    print_result(format!(
        "Wrote {scene}. Run it, then edit it and save:\n\n    farfield run {} --watch",
        shell_words::quote(&scene)
    ))
}

fn write_failure(path: &Path, error: &std::io::Error) -> CommandFailure {
    let message = format!("can't write {}: {error}; name another folder", path.display());
    match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => {
            CommandFailure::bad_input(message)
        }
        _ => CommandFailure::other(message),
    }
}
