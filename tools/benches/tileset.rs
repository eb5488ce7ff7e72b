//! What a tileset costs in memory: a flight across one that is ten times the budget, and across one a sixteenth as large.
//!
//! Each flight is a real simulation, with a view that asks for a window's detail and a sled that slides on the tiles.

mod measure;
mod process;
#[path = "../../sim_proc/tests/all/content/tile_files.rs"]
#[expect(dead_code, reason = "one kind of tile is enough")]
mod tile_files;

use std::path::Path;
use std::process::ExitCode;

use farfield_shm::wire::control::{Command, EntityState, Inspection, Query, Step, View};
use farfield_sim::glam::DVec3;
use serde_json::Value;

use self::process::{SIMULATION_VARIABLE, World};
use self::tile_files::{sheet, tile, tileset};

/// The metres and the squares along a side of a finest tile.
const TILE: f32 = 64.0;
const QUADS: u32 = 32;
/// The sled's metres a second east, and north.
const SPEED: f64 = 60.0;
const MIB: f64 = (1 << 20) as f64;

/// Writes a tile that is `level` levels above the finest, and all beneath it. `bytes` counts their files.
fn write_tile(folder: &Path, level: u32, [x, y]: [u32; 2], bytes: &mut usize) -> Value {
    let (size, name) = (TILE * (1 << level) as f32, format!("{level}_{x}_{y}.glb"));
    let model = sheet([x as f32 * size, y as f32 * size], size, QUADS, |x, y| (x / 300.0).sin() * (y / 410.0).cos());
    *bytes += model.len();
    std::fs::write(folder.join(&name), model).unwrap();
    let child = |at: u32| write_tile(folder, level - 1, [2 * x + at % 2, 2 * y + at / 2], bytes);
    let children = Vec::from_iter((0..if level > 0 { 4 } else { 0 }).map(child));
    tile(&name, if level > 0 { f64::from(size) / 128.0 } else { 0.0 }, &children)
}

/// Flies most of the way along the diagonal, and returns the most that the cells took, in bytes.
fn fly(world: &mut World, levels: u32) -> u64 {
    let seconds = 0.8 * f64::from(TILE) * f64::from(1 << levels) / SPEED;
    let leg = |_| {
        let sled: EntityState = world.control.call(Query::Get { entity: "sled".into() }).unwrap();
        assert!(sled.position.y > -1.0, "the tiles hold it up");
        let view = View {
            position: sled.position + DVec3::Y * 20.0,
            velocity: sled.velocity,
            detail: 400.0,
            ..View::default()
        };
        world.control.call::<Value>(Command::View(view)).unwrap();
        world.control.call::<Value>(Command::Step(Step { ticks: 6, ..Step::default() })).unwrap();
        let streaming = world.inspect().streaming;
        streaming.live_bytes + streaming.frozen_bytes
    };
    (0..(seconds * 10.0) as u32).map(leg).max().unwrap()
}

fn main() -> ExitCode {
    if std::env::var_os(SIMULATION_VARIABLE).is_some() {
        return farfield_sim::main::<()>();
    }
    let scene = format!(
        "tileset = {{ file = 'tileset.json', friction = 0 }}\n\
         [[entity]]\nname = 'sled'\nshape.sphere = 0.5\nbody = 'dynamic'\nobserver = true\nfriction = 0\n\
         position = [9, 1, -5]\nvelocity = [{SPEED}, 0, -{SPEED}]"
    );
    let mut rows = Vec::new();
    let (small, large) = if measure::is_full_run() { (5, 7) } else { (1, 2) };
    for (levels, cell_size) in [(small, 256), (large, 256), (large, 64)] {
        let scene = format!("world.cell_size = {cell_size}\n{scene}");
        let (folder, mut bytes) = (tempfile::tempdir().unwrap(), 0);
        let root = write_tile(folder.path(), levels, [0, 0], &mut bytes);
        std::fs::write(folder.path().join("tileset.json"), tileset("REPLACE", root)).unwrap();
        let [limited, unlimited] = ["64MiB", "unlimited"].map(|budget| {
            let mut world = World::start(folder.path(), budget, &scene, budget);
            let cells = fly(&mut world, levels);
            let (Inspection { hash, .. }, seconds) = (world.inspect(), world.built_in.as_secs_f64());
            let peak = world.peak_memory().map_or("unknown".into(), |peak| format!("{peak:.0}"));
            let [files, cells] = [bytes as f64, cells as f64].map(|bytes| format!("{:.0}", bytes / MIB));
            [files, cell_size.to_string(), budget.into(), format!("{seconds:.2}"), cells, peak, hash]
        });
        assert_eq!(limited.last(), unlimited.last(), "the budget changes nothing that happens");
        rows.extend([limited, unlimited]);
    }
    measure::print_table(
        ["files, MiB", "cell size", "budget", "start, s", "most in cells, MiB", "peak MiB", "state hash"],
        &rows,
    );
    ExitCode::SUCCESS
}
