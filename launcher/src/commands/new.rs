//! `farfield new`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use farfield_sim::content::Scene;

use super::answer;
use crate::failure::Failure;

/// The scene names its schema in its first line, which is where editors look.
const FILES: [(&str, &str); 2] = [("scene.toml", include_str!("starter.toml")), ("scene.schema.json", Scene::SCHEMA)];

#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to write it in. It is made if need be, and nothing in it is overwritten.
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
}

pub fn new(args: &NewArgs) -> Result<ExitCode, Failure> {
    let paths = FILES.map(|(name, _)| args.dir.join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::bad_input(format!("{} is there already; name another folder", taken.display())));
    }
    std::fs::create_dir_all(&args.dir).map_err(|error| unwritable(&args.dir, &error))?;
    for (path, (_, text)) in paths.iter().zip(FILES) {
        File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| unwritable(path, &error))?;
    }
    let scene = paths[0].to_string_lossy();
    answer(format!(
        "Wrote {scene}. Run it, then edit it and save:\n\n    farfield run {} --watch",
        shell_words::quote(&scene)
    ))
}

fn unwritable(path: &Path, error: &std::io::Error) -> Failure {
    let message = format!("can't write {}: {error}; name another folder", path.display());
    match error.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => {
            Failure::bad_input(message)
        }
        _ => Failure::other(message),
    }
}
