//! What a world costs on the wire, and what a hundred clients, ten of them stalled, cost the gateway.
//!
//! The simulation and the gateway are real processes, and the clients are on loopback.

mod measure;
mod stacks;

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use clap::Parser;
use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{self, Step};
use farfield_shm::{RUNTIME_DIR_VARIABLE, Reader, WorldName};
use farfield_tools::net::ServeArgs;
use serde_json::Value;
use stacks::{BE_THE_SIMULATION, DEADLINE, connect, stack, start};
use tempfile::TempDir;
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

const BE_THE_GATEWAY: &str = "FARFIELD_BENCH_GATEWAY";
const INSTANCE_BYTES: f64 = 64.0;
const MOST_BYTES_A_BODY: f64 = 16.0;

#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    serve: ServeArgs,
}

fn main() -> ExitCode {
    if std::env::var_os(BE_THE_SIMULATION).is_some() {
        return farfield_sim::main::<()>();
    } else if std::env::var_os(BE_THE_GATEWAY).is_some() {
        return farfield_tools::net::serve(Cli::parse().serve);
    }
    let is_full = measure::is_full_run();
    let (side, ticks) = if is_full { (10, 300) } else { (4, 30) };
    let floor = "[[entity]]\nshape = { box = [900, 2, 900] }\nposition = [4e7, -1, 0]\n";
    let scenes = [
        ("Still", floor.to_owned() + &boxes("fixed", side, 2.0, 0.0)),
        ("Stacks, awake", stack(side)),
        ("Thrown, tumbling", boxes("dynamic", side, 30.0, 30.0)),
        ("The same, one to a cell", boxes("dynamic", side, 300.0, 30.0)),
        ("A pile, collapsing", floor.to_owned() + &boxes("dynamic", side, 1.8, 2.0)),
    ];
    let rows = scenes.map(|(name, scene)| on_the_wire(name, &scene, ticks));
    measure::print_table(["World", "Moving", "Bytes a tick", "Bytes a body", "Of the ring's 64"], &rows);

    let (clients, slice) = if is_full { (100, 5000) } else { (10, 100) };
    let scene = floor.to_owned() + &boxes("kinematic", side, 2.0, 1.0);
    let rows = [0, clients / 10].map(|stalled| crowd(&scene, clients, stalled, Duration::from_millis(slice)));
    println!("\n{clients} clients, each with a view of {} moving bodies; the gateway's memory in MiB", side.pow(3));
    let header =
        ["Stalled", "With no client", "A third in", "Two thirds in", "At the end", "Peak", "Fewest packets / ticks"];
    measure::print_table(header, &rows);
    ExitCode::SUCCESS
}

/// A cube of boxes, `step` metres apart. Each has a speed and a spin of its own, since alike ones would deflate to
/// nothing.
fn boxes(body: &str, side: u32, step: f64, speed: f64) -> String {
    let one = |number: u32| {
        let luck = blake3::hash(&number.to_le_bytes());
        let vector =
            |at: usize, most: f64| [0, 1, 2].map(|axis| (f64::from(luck.as_bytes()[at + axis]) / 127.5 - 1.0) * most);
        let [x, y, z] = [1, side, side * side].map(|stride| f64::from(number / stride % side) * step);
        let motion = format!("can_sleep = false\nvelocity = {:?}\nspin = {:?}\n", vector(3, speed), vector(6, 360.0));
        let motion = if body == "fixed" { "" } else { &motion };
        let (position, ypr) = ([4e7 + x, 1.0 + y, z], vector(0, 90.0));
        format!("[[entity]]\nshape = {{ box = 1 }}\nbody = '{body}'\nposition = {position:?}\nypr = {ypr:?}\n{motion}")
    };
    (0..side.pow(3)).map(one).collect()
}

/// Every byte that one client is sent, frames' headers included, while it is shown every tick.
fn on_the_wire(name: &str, scene: &str, ticks: u64) -> [String; 5] {
    let mut served = Served::start(scene);
    let (mut client, mut reader) = (served.client(), Reader::new(&WorldName::default().under(served.folder.path())));
    let mut step = || {
        let _: Value = served.control.call(control::Command::Step(Step::default())).expect("a step");
        reader.poll();
        (client.next_packet(), reader.packet().expect("a packet").moving.instances.len())
    };
    // The first packets bring the blobs, and what is fixed leaves for the tree.
    (0..10).for_each(|_| _ = step());
    let (bytes, bodies) = (0..ticks).map(|_| step()).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    let (a_tick, a_body) = (bytes as f64 / ticks as f64, bytes as f64 / bodies as f64);
    assert!(if bodies == 0 { a_tick } else { a_body } <= MOST_BYTES_A_BODY, "{name}: {a_tick} a tick, {a_body} a body");
    let if_moving = |text: String| if bodies == 0 { "-".into() } else { text };
    let shares = [format!("{a_body:.1}"), format!("{:.0}%", 100.0 * a_body / INSTANCE_BYTES)].map(if_moving);
    let [a_body, share] = shares;
    [name.into(), (bodies as u64 / ticks).to_string(), format!("{a_tick:.0}"), a_body, share]
}

/// Three slices of time, which together are shorter than the gateway's patience with those who have stalled.
fn crowd(scene: &str, clients: usize, stalled: usize, slice: Duration) -> [String; 7] {
    let mut served = Served::start(scene);
    let idle = served.memory("VmRSS");
    let mut sockets: Vec<Client> = (0..clients).map(|_| served.client()).collect();
    let (counts, is_over) = (Vec::from_iter((stalled..clients).map(|_| AtomicU64::new(0))), AtomicBool::new(false));
    let first = served.control.request(control::Command::Resume).expect("a reply").tick;
    let (samples, last) = std::thread::scope(|scope| {
        for (client, count) in sockets[stalled..].iter_mut().zip(&counts) {
            scope.spawn(|| {
                // Each takes some, however short the run.
                while !is_over.load(Relaxed) || count.load(Relaxed) < 20 {
                    client.next_packet();
                    count.fetch_add(1, Relaxed);
                }
            });
        }
        let samples = [(); 3].map(|()| {
            std::thread::sleep(slice);
            served.memory("VmRSS")
        });
        is_over.store(true, Relaxed);
        (samples, served.control.request(control::Command::Inspect).expect("a reply").tick)
    });
    let fewest = counts.iter().map(|count| count.load(Relaxed)).min().unwrap_or(0);
    let [a, b, c, d, e] =
        [idle, samples[0], samples[1], samples[2], served.memory("VmHWM")].map(|mib| format!("{mib:.1}"));
    [stalled.to_string(), a, b, c, d, e, format!("{fewest} / {}", last - first)]
}

/// A paused world and its gateway.
struct Served {
    control: ControlClient,
    gateway: Child,
    simulation: Child,
    addresses: Value,
    folder: TempDir,
}

impl Served {
    fn start(scene: &str) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        std::fs::write(folder.path().join("stack.toml"), scene).expect("room for a scene");
        let (simulation, control) = (start(folder.path(), "--paused --threads 1"), connect(folder.path()));
        let mut command = Command::new(std::env::current_exe().expect("this program"));
        command.env(BE_THE_GATEWAY, "1").env(RUNTIME_DIR_VARIABLE, folder.path()).stdout(Stdio::piped());
        let (mut gateway, mut line) =
            (command.args(["--listen", "0", "--json"]).spawn().expect("a gateway"), String::new());
        BufReader::new(gateway.stdout.as_mut().expect("its output")).read_line(&mut line).expect("a line");
        Self { control, gateway, simulation, addresses: serde_json::from_str(&line).expect("its addresses"), folder }
    }

    /// One that has declared a view which takes in the whole world, and has had its first packet.
    fn client(&self) -> Client {
        let [listen, address] = ["listen", "watch"].map(|key| self.addresses[key].as_str().expect("an address"));
        let request = ClientRequestBuilder::new(format!("ws://{listen}/socket").parse().expect("an address"))
            .with_sub_protocol("farfield.1")
            .with_sub_protocol(format!("token.{}", address.split_once("token=").expect("a token").1));
        let stream = TcpStream::connect(listen).expect("a connection");
        stream.set_nodelay(true).and_then(|()| stream.set_read_timeout(Some(DEADLINE))).expect("a socket");
        let mut client = Client(tungstenite::client(request, stream).expect("a welcome").0);
        client.next_packet();
        for text in ["1 open", r#"1 {"op": "view", "position": [4e7, 9, 30], "detail": 9000, "quiet": true}"#] {
            client.0.send(Message::text(text)).expect("a gateway");
        }
        // A new view is shown the packet again.
        client.next_packet();
        client
    }

    /// A figure of the kernel's, in MiB.
    fn memory(&self, name: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.gateway.id())).expect("its status");
        let figure = status.split_once(&format!("{name}:")).and_then(|(_, rest)| rest.split_whitespace().next());
        figure.and_then(|text| text.parse::<f64>().ok()).expect("a figure") / 1024.0
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.gateway.kill().and_then(|()| self.gateway.wait());
        let _ = self.control.request(control::Command::Stop);
        let _ = self.simulation.wait();
    }
}

struct Client(WebSocket<TcpStream>);

impl Client {
    /// Reads up to the next packet, and gives the bytes of binary messages that came.
    fn next_packet(&mut self) -> usize {
        let mut bytes = 0;
        loop {
            let Message::Binary(message) = self.0.read().expect("a message") else { continue };
            bytes += message.len()
                + [(126, 2), (1 << 16, 4)].iter().find(|form| message.len() < form.0).map_or(10, |form| form.1);
            self.0.send(Message::binary(vec![1])).expect("a gateway");
            if message[0] & 0x7f == 1 {
                return bytes;
            }
        }
    }
}
