//! Measures portal culling: the triangles drawn in a maze of 1,000 rooms, compared with frustum culling alone.
//!
//! The world is published and culled by the same code as in a run. Triangles are counted and not drawn.

mod measure;

use std::fmt::Write;
use std::sync::Arc;

use farfield_shm::BlobStore;
use farfield_shm::coords::rotation_from_ypr;
use farfield_shm::kit::scene::{
    Backend, CullParams, Culler, Frustum, LoadError, LoadMode, LodView, SnapshotLoader, SnapshotPlayback, Viewpoint,
    VisibilityMask,
};
use farfield_shm::wire::{Camera, Instance, Material, Mesh, Packet, Texture};
use farfield_sim::content::Scene;
use farfield_sim::internals::publish::{self, PendingPacket, Status};
use farfield_sim::world::{GameKind, Random, Simulation};
use glam::DVec3;

/// Sectors along each side of a room, including the wall that it shares with the next.
const PITCH: usize = 7;
const SIZE: [u32; 2] = [1920, 1080];
const POSES: usize = 200;
/// The factor by which portals must reduce the triangle count.
const MIN_REDUCTION: u64 = 20;

struct NullBackend;

impl Backend for NullBackend {
    type Mesh = ();
    type Texture = ();
    type Material = ();
    type Instances = ();

    fn mesh(&self, _: &Mesh) -> Result<(), LoadError> {
        Ok(())
    }

    fn texture(&self, _: &Texture) -> Result<(), LoadError> {
        Ok(())
    }

    fn material(&self, _: &Material, _: [Option<Arc<()>>; 5]) {}

    fn instances(&self, _: &[Instance]) -> Result<(), LoadError> {
        Ok(())
    }
}

/// Generates a grid of rooms with uneven floors. Each has a doorway to all four neighbours, so the room graph is
/// full of cycles.
fn maze([columns, rows]: [usize; 2], random: &mut Random) -> String {
    let mut text = String::from("[[level]]\n");
    for (column, row) in (0..columns * rows).map(|index| (index % columns, index / columns)) {
        let mut map = [[' '; PITCH + 1]; PITCH + 1];
        for line in &mut map[..PITCH - 1] {
            line[..PITCH - 1].fill_with(|| ['.', '.', '.', '1'][random.index(4)]);
        }
        let [east, south] = [0; 2].map(|_| random.index(PITCH - 1));
        let _ = write!(text, "[[level.room]]\nname = '{column} {row}'\nat = {:?}\n", [column * PITCH, row * PITCH]);
        if column + 1 < columns {
            (map[east][PITCH - 1], map[east][PITCH]) = ('.', 'e');
            let _ = writeln!(text, "key.e.beside = '{} {row}'", column + 1);
        }
        if row + 1 < rows {
            (map[PITCH - 1][south], map[PITCH][south]) = ('.', 's');
            let _ = writeln!(text, "key.s.beside = '{column} {}'", row + 1);
        }
        let _ = writeln!(text, "map = '''\n{}'''", map.map(String::from_iter).join("\n"));
    }
    text
}

fn main() {
    let (grid, repeats) = if measure::is_full_run() { ([40, 25], 9) } else { ([25, 16], 1) };
    let mut random = Random::new(6);
    let level = Scene::parse(&maze(grid, &mut random)).expect("a sound level");
    let mut simulation = Simulation::new(&level, GameKind::of::<()>(), 0).expect("a world");
    let (folder, mut outgoing) = (tempfile::tempdir().expect("a temporary folder"), PendingPacket::default());
    let blobs = BlobStore::create(folder.path()).expect("a store");
    let (mut publisher, mut scenery) = publish::open(blobs.clone(), 1 << 20);
    publisher.encode(simulation.world_mut(), &Status::default(), &mut outgoing);
    let packet = Packet::parse(scenery.finish(&mut outgoing).expect("room for the blobs")).expect("a sound packet");

    let mut pose = || {
        let [x, z] = grid.map(|rooms| 2.0 * ((random.index(rooms) * PITCH) as f64 + 0.5 + 5.0 * random.unit()));
        let rotation = rotation_from_ypr(std::f64::consts::TAU * random.unit(), 0.0, 0.0).to_array();
        let camera = Camera { offset: DVec3::new(x, 1.7, z), rotation, fov: 60_f32.to_radians(), ..Camera::default() };
        LodView::new(Viewpoint::from_camera(&camera, packet.cell_size), SIZE, None)
    };
    let poses: [LodView; POSES] = std::array::from_fn(|_| pose());
    let snapshot =
        SnapshotLoader::new(NullBackend, LoadMode::Complete).load(&packet, &blobs, &poses[0], 0.0).expect("every blob");
    let mut playback = SnapshotPlayback::new(snapshot, 0.0);
    let scene = playback.scene_at(0.0);

    // Returns the rooms and the triangles drawn, summed over all the poses.
    let cull = |portals: bool| {
        let mut culler = Culler::default();
        culler.portals.enabled = portals;
        poses.iter().fold([0; 2], |[rooms, triangles], &lod_view| {
            let frustums = &[Frustum::from_matrix(lod_view.viewpoint.clip_from_eye(SIZE))];
            let list = culler.cull(&scene, &CullParams { lod_view, frustums, now: 0.0 });
            let drawn = |batch| {
                list.ranges(batch, VisibilityMask::CAMERA).flatten().count() as u64 * batch.max_index_count() / 3
            };
            [rooms + list.rooms_drawn, triangles + list.batches.iter().map(drawn).sum::<u64>()]
        })
    };
    let (mut with, mut without) = ([0; 2], [0; 2]);
    let times = measure::medians(repeats, 0, 1, [&mut || without = cull(false), &mut || with = cull(true)]);

    let each = |total: u64| format!("{:.1}", total as f64 / POSES as f64);
    let row = |name: &str, [rooms, triangles]: [u64; 2], time: std::time::Duration| {
        let fewer = format!("{:.1}", without[1] as f64 / triangles as f64);
        [name.into(), each(rooms), each(triangles), fewer, format!("{:.2?}", time / POSES as u32)]
    };
    let header = [&*format!("{} rooms", grid[0] * grid[1]), "Rooms drawn", "Triangles", "Times fewer", "Culling"];
    measure::print_table(header, &[row("Frustum alone", without, times[0]), row("Portals", with, times[1])]);
    assert!(
        with[1] > 0 && without[1] >= MIN_REDUCTION * with[1],
        "portals should draw {MIN_REDUCTION} times fewer triangles"
    );
}
