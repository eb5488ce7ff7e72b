//! Fuzz targets for levels. An input is a scene with levels in it, or a level file without its texture page and its
//! fixed tail.

#[path = "../../tests/all/content/levels/phd_file.rs"]
mod phd_file;

use std::ops::Range;
use std::sync::LazyLock;

use farfield_shm::wire::control::{Action, Query};
use serde_json::json;

use self::phd_file::PhdFile;
use super::mock_host::Session;
use super::sample_worlds::SAMPLES;
use crate::content::Scene;
use crate::history::RunConfig;
use crate::world::GameKind;

/// A valid level file, and the range of it that an input replaces.
static FILE: LazyLock<(Vec<u8>, Range<usize>)> = LazyLock::new(|| {
    let PhdFile { bytes, offsets } = PhdFile::new();
    (bytes, offsets["rooms"]..offsets["start room"] + 20)
});

pub fn texts() -> Vec<Vec<u8>> {
    let two =
        "[[level]]\nroom = [{ name = 'a', map = '.1', at = [0, 0], floor = 0, height = 8, water = true }]\n".repeat(2);
    let samples = SAMPLES.iter().map(|sample| sample.scene).filter(|scene| scene.contains("[[level]]"));
    samples.chain([&*two]).map(Vec::from).collect()
}

pub fn files() -> Vec<Vec<u8>> {
    vec![FILE.0[FILE.1.clone()].to_vec()]
}

pub fn run_text(input: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(input);
    if ["file", "model", "heightmap"].iter().any(|key| text.contains(key)) {
        return Err("it may name a file".into());
    }
    walk(Scene::parse(&text).map_err(|error| error.summary())?)
}

pub fn run_file(input: &[u8]) -> Result<(), String> {
    let (file, (bytes, part)) = (tempfile::Builder::new().suffix(".phd").tempfile(), &*FILE);
    let file = file.expect("there is a temporary folder");
    // Extra zeroes at the end let the later sections begin at any offset.
    let whole = [&bytes[..part.start], input, &bytes[part.end..], &[0; 256]].concat();
    std::fs::write(&file, whole).expect("there is room");
    walk(Scene::load(&file).map_err(|error| error.summary())?)
}

/// Checks that a level which loads also makes a world, in which a player walks before and after a flip.
fn walk(scene: Scene) -> Result<(), String> {
    let has_levels = !scene.levels.is_empty();
    let mut session = Session::begin(RunConfig::new(scene, "level".into(), GameKind::of::<()>()))?;
    session.serve(br#"{"op": "join", "player": "ada"}"#)?;
    session.serve(br#"{"op": "input", "player": "ada", "axes": {"move_y": 1}}"#)?;
    session.tick()?;
    let rooms = Vec::from_iter(session.run.world().rooms().take(8).map(|(_, name)| name.to_owned()));
    assert_eq!(rooms.is_empty(), !has_levels);
    for room in rooms {
        for position in [[3.0, 1.0, 3.0], [3.0, 1.0, -3.0], [5.0, 1.0, -3.0]].map(Into::into) {
            let query = Query::Sector { space: None, room: Some(room.clone()), position };
            session.serve(json!(query).to_string().as_bytes())?;
        }
        session.serve(json!(Action::Flip { room, flipped: true }).to_string().as_bytes())?;
    }
    session.carry_on()
}
