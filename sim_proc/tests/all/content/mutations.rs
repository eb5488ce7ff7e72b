//! Damaged files, made from a seed. Each must load or be refused, soon and in little memory.

use std::ops::Range;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use farfield_sim::content::{Scene, SceneError};
use farfield_sim::internals::{Library, import_model_bytes};
use farfield_sim::world::{GameKind, Simulation};

use super::gltf_file::GltfFile;
use super::levels::load_file;
use super::levels::phd_file::PhdFile;
use super::{random, samples};

/// Far longer than any one file takes, however loaded the machine is.
const HANG: Duration = Duration::from_secs(60);
/// The most bytes held at once. The largest valid file here needs under a third of it.
const LARGE: u64 = 32 << 20;

/// Tries each file, and fails unless both outcomes are common.
fn survive(
    files: impl Iterator<Item = Vec<u8>> + Send + 'static,
    mut load: impl FnMut(&[u8]) -> Result<(), SceneError> + Send + 'static,
) {
    let (tell, told) = channel();
    let worker = std::thread::spawn(move || {
        for bytes in files {
            let mut outcome = Ok(());
            let peak = allocation_counter::measure(|| outcome = load(&bytes)).bytes_max;
            tell.send((outcome, peak)).unwrap();
        }
    });
    let mut outcomes = [0; 2];
    loop {
        let round = outcomes[0] + outcomes[1];
        let (outcome, peak) = match told.recv_timeout(HANG) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => panic!("file {round} hangs"),
            Err(RecvTimeoutError::Disconnected) => {
                assert!(worker.join().is_ok(), "file {round} panics");
                return assert!(outcomes.iter().all(|&count| count * 20 >= round), "loaded and refused: {outcomes:?}");
            }
        };
        assert!(peak < LARGE, "file {round} takes {peak} bytes");
        assert!(outcome.as_ref().err().is_none_or(|refusal| !refusal.cure().is_empty()), "{outcome:?}");
        outcomes[usize::from(outcome.is_err())] += 1;
    }
}

/// Returns copies of `original` with a few bytes or words within `parts` overwritten, often by extremes.
fn overwritten(original: Vec<u8>, parts: Vec<Range<usize>>, seed: u64) -> impl Iterator<Item = Vec<u8>> + Send {
    let mut next = random(seed);
    std::iter::repeat_with(move || {
        let mut bytes = original.clone();
        for _ in 0..=next(3) {
            let part = &parts[next(parts.len())];
            let word = [0, 1, 2, 0x7fff, 0x8000, 0x7fff_ffff, 0x8000_0000, u32::MAX, next(1 << 30) as u32][next(9)];
            let places = bytes[part.start + next(part.len())..].iter_mut();
            places.zip(word.to_le_bytes()).take([1, 2, 4][next(3)]).for_each(|(place, byte)| *place = byte);
        }
        bytes
    })
}

/// Returns copies of a scene, each with one word replaced or one character changed.
fn reworded(original: &'static str, seed: u64) -> impl Iterator<Item = Vec<u8>> + Send {
    let words = Vec::from_iter(original.split_inclusive([' ', ',', '\n', '[', ']']));
    let numbers = ["0", "-1", "4096", "-4096", "32768", "4294967295", "1e15", "1e308", "1e-320", "nan", "0.5", "true"];
    let is_number = |index: &usize| words[*index].starts_with(|first: char| first.is_ascii_digit());
    let (numeric, mut next) = (Vec::from_iter((0..words.len()).filter(is_number)), random(seed));
    (0..).map(move |round| {
        let mut changed = Vec::from_iter(words.iter().map(|word| word.to_string()));
        let (any, number) = (next(words.len()), numeric[next(numeric.len())]);
        match round % 3 {
            0 => changed[number] = numbers[next(numbers.len())].to_owned() + &words[number][words[number].len() - 1..],
            1 => changed[any] = words[next(words.len())].to_owned(),
            _ => {}
        }
        let mut bytes = changed.concat().into_bytes();
        let at = next(bytes.len());
        bytes[at] = if round % 3 == 2 { b".# 9dov\n\xff\"x"[next(11)] } else { bytes[at] };
        bytes
    })
}

/// A level that loads must run too.
fn run(scene: Scene) {
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
    simulation.world_mut().join("ada").unwrap();
    (0..2).for_each(|_| simulation.tick().unwrap());
}

#[test]
fn level_files() {
    let PhdFile { bytes, offsets } = PhdFile::new();
    let parts = vec![offsets["rooms"]..offsets["floor data"], offsets["floor data"]..offsets["start room"] + 20];
    survive(overwritten(bytes, parts, 1).take(300), |bytes| load_file(bytes).map(run));
}

#[test]
fn a_sample_level_file() {
    let Some(folder) = samples("levels") else { return };
    let facts: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    let section = |name| [0, 1].map(|end| facts["files"]["trrando_test1.phd"]["sections"][name][end].as_u64().unwrap());
    let parts = ["rooms", "rooms", "floor_data"].map(section).map(|[start, end]| start as usize..end as usize);
    let bytes = std::fs::read(folder.join("trrando_test1.phd")).unwrap();
    survive(overwritten(bytes, parts.into(), 2).take(40), |bytes| load_file(bytes).map(drop));
}

#[test]
fn the_text_of_a_level() {
    let files = reworded(include_str!("../../../scenes/rooms.toml"), 3).take(120);
    survive(files, |bytes| Scene::parse(&String::from_utf8_lossy(bytes)).map(drop));
}

#[test]
fn scene_files() {
    let files = reworded(include_str!("../../tour.toml"), 4).take(600);
    survive(files, |bytes| Scene::parse(&String::from_utf8_lossy(bytes)).map(drop));
}

#[test]
fn models() {
    let bytes = GltfFile::textured(&image::RgbaImage::new(8, 8)).glb();
    let binary = bytes.windows(4).position(|tag| tag == b"BIN\0").unwrap() - 4;
    let parts = vec![0..binary, binary..bytes.len(), binary..bytes.len()];
    survive(overwritten(bytes, parts, 5).take(1_500), |bytes| import_model_bytes(bytes, &Library::default()).map(drop));
}

#[test]
#[should_panic(expected = "file 0 takes")]
fn a_large_allocation_would_be_noticed() {
    survive([vec![]].into_iter(), |_| {
        std::hint::black_box(Vec::<u8>::with_capacity(LARGE as usize));
        Ok(())
    });
}
