//! What the tests share: private worlds, sample containers and seeded properties.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bytemuck::Zeroable;
use farfield_shm::wire::*;
use farfield_shm::{RUNTIME_DIR_VARIABLE, WorldName};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// Far more than anything takes, even on a loaded machine.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// The default world of a runtime folder that lasts as long as the guard.
pub fn private_world() -> (TempDir, WorldName) {
    let runtime = TempDir::new().unwrap();
    let name = WorldName::default().under(&runtime);
    (runtime, name)
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < DEADLINE, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0xfa2f_1e1d), failure_persistence: None, ..Config::default() }
}

pub fn info(tick: u64) -> PacketInfo {
    PacketInfo { tick, tick_seconds: 1.0 / 60.0, cell_size_log2: 8, ..PacketInfo::default() }
}

/// A packet whose instances are numbered from 1.
pub fn packet(tick: u64, instances: u32) -> Vec<u8> {
    let mut encoder = Encoder::new(ContainerKind::PACKET, 3);
    encoder.section(&[info(tick)]).section(&[Group { count: instances, ..Group::default() }]);
    for (instance, id) in encoder.reserve::<Instance>(instances as usize).iter_mut().zip(1..) {
        instance.id = EntityId(id);
    }
    encoder.finish().to_vec()
}

/// One valid container of each kind, with every section that the kind has.
pub fn containers() -> [Vec<u8>; 7] {
    let build = |kind, fill: &dyn Fn(&mut Encoder) -> &mut Encoder| fill(&mut Encoder::new(kind, 9)).finish().to_vec();
    fn contents(encoder: &mut Encoder) -> &mut Encoder {
        encoder
            .section(&[Look::new(BlobId::of(b"model"), "cargo/crate").unwrap()])
            .section(&[Group { count: 2, ..Group::default() }])
            .section(&[Instance::default(); 2])
            .section(&[Light::default()])
    }
    let hud: Vec<_> = HudText::pieces(PlayerId::EVERYONE, HudText::GAME, "héllo").collect();
    [
        build(ContainerKind::PACKET, &|encoder| {
            contents(encoder.section(&[info(1)]).section(&[Space::default()]).section(&[Camera::default()]))
                .section(&hud)
                .section(&[Line::default()])
        }),
        build(ContainerKind::NODE, &|encoder| contents(encoder).section(&[Child::default()])),
        build(ContainerKind::MODEL, &|encoder| encoder.section(&[ModelInfo::default()]).section(&[Part::zeroed()])),
        build(ContainerKind::MESH, &|encoder| {
            encoder
                .section(&[MeshInfo { topology: Topology::TRIANGLES, ..MeshInfo::default() }])
                .section(&[DetailLevel { first: 0, count: 3, error: 0.0 }])
                .section(&[0, 1, 2].map(VertexIndex))
                .section(&[Position::default(); 3])
                .section(&[Normal::default(); 3])
                .section(&[Uv0::default(); 3])
        }),
        build(ContainerKind::ROOMS, &|encoder| {
            let [from, to] = [1, 2].map(RoomId);
            encoder
                .section(&[from, to].map(|id| Room { id, ..Room::default() }))
                .section(&[Portal { from, to, ..Portal::default() }])
                .section(&[RoomBox { room: to, ..RoomBox::default() }])
                .section(&[Overlap { rooms: [from, to] }])
        }),
        build(ContainerKind::MATERIAL, &|encoder| encoder.section(&[Material::default()])),
        build(ContainerKind::TEXTURE, &|encoder| {
            let info = TextureInfo { width: 4, height: 2, mip_count: 3, ..TextureInfo::default() };
            encoder.section(&[info]).section(&[Texel::default(); 8 + 2 + 1])
        }),
    ]
}

/// A segment as Linux shows it, through which a test can damage it.
pub fn segment_path(segment_name: &str) -> String {
    format!("/dev/shm{segment_name}")
}

pub fn open_segment(segment_name: &str) -> File {
    File::options().read(true).write(true).open(segment_path(segment_name)).unwrap()
}

const ROLE_VARIABLE: &str = "FARFIELD_TEST_HELPER";

/// Whether this process is a [`Helper`].
pub fn is_helper() -> bool {
    std::env::var_os(ROLE_VARIABLE).is_some()
}

/// The calling test, run again in a process whose default world is the given one. Killed when dropped.
pub struct Helper(pub std::process::Child);

impl Helper {
    pub fn start(world: &WorldName) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]).stdout(Stdio::null());
        Self(command.env(ROLE_VARIABLE, "1").env(RUNTIME_DIR_VARIABLE, world.runtime_dir()).spawn().unwrap())
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
