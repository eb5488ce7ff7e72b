//! `inspect --live`: a repeated report of rates, lag and readers.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{ClientInfo, Inspection, TickTimes, size_text};
use farfield_shm::{Link, Reader, ReaderStats, WorldName};
use serde::Serialize;

use super::{InspectArgs, state};
use crate::failure::{Failure, print};
use crate::link;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(1);
/// How long the simulation has to answer before it is shown as unresponsive.
const REPLY_TIMEOUT: Duration = Duration::from_secs(2);
/// The seconds without a `progress` message after which a reader is shown as silent.
const SILENT_SECONDS: f64 = 3.0;
/// Moves a terminal's cursor home, and clears its screen.
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// The traffic on the ring during one interval.
#[derive(Default, Serialize)]
struct RingRates {
    seconds: f64,
    ticks_per_second: f64,
    packets_per_second: f64,
    bytes_per_second: f64,
    /// The size of the newest packet.
    packet_bytes: usize,
    moving: usize,
    /// The longest wait between two packets.
    longest_gap_ms: f64,
    rejected: u64,
}

#[derive(Serialize)]
struct Sample {
    ring: RingRates,
    /// This is `None` while no simulation answers.
    world: Option<Inspection>,
    /// The reason why no simulation answers.
    waiting: Option<String>,
}

pub fn watch(args: &InspectArgs) -> Result<(), Failure> {
    let (mut reader, mut client, mut before) = (Reader::new(&args.name), None, Vec::new());
    let start = if std::io::stdout().is_terminal() { CLEAR_SCREEN } else { "" };
    for _ in 0..args.count.unwrap_or(u64::MAX) {
        let ring = measure(&mut reader, args.every.unwrap_or(DEFAULT_INTERVAL));
        let sample = match (reader.link(), query_state(&args.name, &mut client)) {
            (Link::Incompatible { message }, _) => Sample { ring, world: None, waiting: Some(message.clone()) },
            (_, Err(failure)) => Sample { ring, world: None, waiting: Some(failure.to_string()) },
            (_, Ok(world)) => Sample { ring, world: Some(world), waiting: None },
        };
        if args.json {
            print(serde_json::json!(sample))?;
        } else {
            print(format_args!("{start}{}\n", state::align_rows(rows(&args.name, &sample, &before)).join("\n")))?;
        }
        before = sample.world.map(|world| world.clients).unwrap_or_default();
    }
    Ok(())
}

/// Queries the world's state over the existing connection, or else over a new one.
fn query_state(name: &WorldName, client: &mut Option<ControlClient>) -> Result<Inspection, Failure> {
    let mut connection =
        client.take().map_or_else(|| link::connect(name, state::CLIENT_KIND, Duration::ZERO, REPLY_TIMEOUT), Ok)?;
    let world = state::query(&mut connection)?;
    *client = Some(connection);
    Ok(world)
}

fn measure(reader: &mut Reader, interval: Duration) -> RingRates {
    let published = |stats: ReaderStats| stats.read + stats.skipped + stats.rejected;
    reader.poll();
    let (started, first, mut rates) = (Instant::now(), reader.stats(), RingRates::default());
    let mut newest = reader.packet().map(|packet| packet.info);
    let (mut arrived, mut ticks, mut bytes) = (started, 0, 0);
    while let Some(left) = interval.checked_sub(started.elapsed()) {
        let Some(packet) = reader.wait(left) else { break };
        let earlier = newest.replace(packet.info).filter(|earlier| earlier.timeline == packet.info.timeline);
        ticks += earlier.map_or(0, |earlier| packet.info.tick.saturating_sub(earlier.tick));
        bytes += packet.container.header().size;
        rates.longest_gap_ms = rates.longest_gap_ms.max(arrived.elapsed().as_secs_f64() * 1e3);
        arrived = Instant::now();
    }
    let (seconds, last) = (started.elapsed().as_secs_f64(), reader.stats());
    let packets_per_second = (published(last) - published(first)) as f64 / seconds;
    RingRates {
        seconds,
        ticks_per_second: ticks as f64 / seconds,
        packets_per_second,
        // Skipped packets are assumed to have the same mean size as those that were read.
        bytes_per_second: packets_per_second * bytes as f64 / (last.read - first.read).max(1) as f64,
        packet_bytes: reader.packet_bytes().map_or(0, <[u8]>::len),
        moving: reader.packet().map_or(0, |packet| packet.moving.instances.len()),
        longest_gap_ms: rates.longest_gap_ms.max(arrived.elapsed().as_secs_f64() * 1e3),
        rejected: last.rejected - first.rejected,
    }
}

fn rows(name: &WorldName, sample: &Sample, before: &[ClientInfo]) -> Vec<(&'static str, String)> {
    let Some(world) = &sample.world else {
        return vec![("waiting", sample.waiting.clone().unwrap_or_default())];
    };
    let RingRates { seconds, ticks_per_second, packets_per_second, moving, longest_gap_ms, rejected, .. } = sample.ring;
    let [size, rate] = [sample.ring.packet_bytes as u64, sample.ring.bytes_per_second as u64].map(size_text);
    let TickTimes { median, p99, .. } = world.tick_ms;
    let mut rows = vec![
        ("world", format!("{name}, process {}, epoch {}", world.sim_pid, world.epoch)),
        ("tick", format!("{}, {}; {ticks_per_second:.1} a second", world.tick, state::clock_text(world))),
        ("tick time", format!("{median:.3} ms median, {p99:.3} ms p99; {} ticks late", world.ticks_late)),
    ];
    rows.extend(state::stage_rows(&world.stages));
    rows.extend([
        (
            "packets",
            format!(
                "{packets_per_second:.1} a second, {rate}/s; longest gap {longest_gap_ms:.0} ms; {rejected} damaged"
            ),
        ),
        ("newest", format!("{size}, with {moving} moving of {} entities", world.counts.entities)),
        (
            "readers",
            columns(["process", "kind", "player", "read/s", "skipped/s", "lag", "looks from"].map(String::from)),
        ),
    ]);
    rows.extend(world.clients.iter().map(|client| {
        let earlier = before.iter().find(|earlier| earlier.pid == client.pid && earlier.kind == client.kind);
        ("", columns(reader_cells(client, earlier, seconds)))
    }));
    rows
}

/// Returns a client's table cells. Rates are measured against `earlier`, its state `seconds` ago.
fn reader_cells(client: &ClientInfo, earlier: Option<&ClientInfo>, seconds: f64) -> [String; 7] {
    let unknown = || "-".to_owned();
    let rates = client.reading.zip(earlier.and_then(|earlier| earlier.reading)).and_then(|(now, then)| {
        let (between, now, then) = (seconds + then.age - now.age, now.progress, then.progress);
        let rate = |now: u64, then: u64| format!("{:.1}", now.saturating_sub(then) as f64 / between);
        (between > seconds / 4.0).then(|| [rate(now.read, then.read), rate(now.skipped, then.skipped)])
    });
    let [read, skipped] = rates.unwrap_or_else(|| [unknown(), unknown()]);
    let lag = client.reading.map_or_else(unknown, |reading| match reading.lag {
        _ if reading.age > SILENT_SECONDS => format!("silent {:.0} s", reading.age),
        Some(1) => "1 tick".to_owned(),
        Some(ticks) => format!("{ticks} ticks"),
        None => "a timeline".to_owned(),
    });
    let position = client.view.map_or_else(unknown, |view| format!("{:.1} in space {}", view.position, view.space.0));
    [
        client.pid.to_string(),
        client.kind.clone(),
        client.player.clone().unwrap_or_else(unknown),
        read,
        skipped,
        lag,
        position,
    ]
}

fn columns([pid, kind, player, read, skipped, lag, position]: [String; 7]) -> String {
    format!("{pid:<8} {kind:<10.10} {player:<10.10} {read:>7} {skipped:>9} {lag:>12}  {position}")
}
