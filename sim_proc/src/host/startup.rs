//! Builds a host from the command line's flags: for a new world, a saved one, or a replay.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use farfield_shm::Writer;
use farfield_shm::process::Heartbeat;

use super::args::{RunningArgs, SimArgs};
use super::clock::TickClock;
use super::error::HostError;
use super::journalled_engine::JournalledEngine;
use super::main_loop::Host;
use super::output::{IoThread, JournalBuffer, OutputQueue, SaveWriter};
use super::packet_scheduler::PacketScheduler;
use super::replay::ReplayState;
use super::replay_streamer::ReplayStreamer;
use super::scene_loader::SceneLoader;
use super::scene_watcher::source_name;
use super::server::ControlServer;
use crate::content::{Library, Scene};
use crate::engine::Engine;
use crate::history::{self, Checkpoint, Recovered, Replayer, Run, RunConfig, RunError, Save, SaveError};
use crate::stream::ProgressReporter;
use crate::world::GameKind;

/// Builds the host of a live world, which is resumed if its save has a checkpoint, and otherwise new.
pub fn start_live(args: &SimArgs, game: GameKind, heartbeat: Heartbeat) -> Result<Host, HostError> {
    // A bad scene is refused before anything is created. With `--resume` the save's own scene is used instead.
    let given = args.scene.as_deref().filter(|_| !args.resume).map(|scene| load_scene(scene, game)).transpose()?;
    let writer = Writer::create(&args.running.name)?;
    let save = args.save.as_deref().map(Save::for_writing).transpose()?.map(Arc::new);
    let mut host = match save.as_ref().and_then(|save| Some((save, save.newest()?))) {
        Some((save, newest)) => {
            save.check_game(game)?;
            given.iter().try_for_each(|given| check_scene(given, &newest, args.watch, save))?;
            let library = given.map_or_else(Library::default, |given| given.scene.library.clone());
            let mut streamer = ReplayStreamer::start("resuming", &args.running)?;
            let recovered = history::recover(save, &library, game, &mut |world, done| streamer.follow(world, done))?;
            drop(streamer);
            resume(args, recovered, save, writer, heartbeat)?
        }
        None => {
            let config = given.map_or_else(|| fallback_config(args, game), Ok)?;
            let _progress = ProgressReporter::begin(format!("building {}", config.source), "entities");
            let run = Run::new(config, args.seed.unwrap_or_default()).map_err(RunError::Scene)?;
            let begin =
                |save: &Arc<Save>| SaveWriter::start(save, save.begin(run.snapshot(0, Some("the world began")))?);
            let save_writer = save.as_ref().map(begin).transpose()?;
            let mut host = assemble(run, &args.running, writer, save_writer, heartbeat)?;
            if save.is_some() {
                host.runner.output.journal = JournalBuffer::for_save(0, Duration::ZERO, !args.no_journal);
            }
            host
        }
    };
    host.stop.last_tick = args.ticks;
    host.scenes = SceneLoader::start(args, &host.runner.run().config().scene, game)?;
    Ok(host)
}

/// Builds the host that plays the history of the save at `path`.
pub fn start_replay(path: &Path, args: &RunningArgs, game: GameKind, heartbeat: Heartbeat) -> Result<Host, HostError> {
    let (replayer, run) = Replayer::open(Save::for_reading(path)?, game)?;
    let mut host = assemble(run, args, Writer::create(&args.name)?, None, heartbeat)?;
    host.runner.replay = Some(ReplayState::new(replayer, args.paused));
    host.runner.output.save_path = Some(path.into());
    Ok(host)
}

fn resume(
    args: &SimArgs,
    recovered: Recovered,
    save: &Arc<Save>,
    writer: Writer,
    heartbeat: Heartbeat,
) -> Result<Host, HostError> {
    let Recovered { run, journal, entry, clock_state, replies, new_stretch, cost } = recovered;
    if args.seed.is_some_and(|seed| seed != run.world().seed()) && !args.resume {
        tracing::warn!("--seed has no effect on a saved world, and this one has seed {}", run.world().seed());
    }
    let mut host = assemble(run, &args.running, writer, Some(SaveWriter::start(save, journal)?), heartbeat)?;
    let JournalledEngine { engine, clock, output, .. } = &mut host.runner;
    let mut is_recording = !args.no_journal;
    match clock_state {
        Some(stored) if args.resume => {
            clock.set(stored.paused, stored.speed);
            is_recording = stored.journal;
        }
        Some(stored) if stored.paused && !stored.ended => clock.set(true, clock.speed()),
        _ => {}
    }
    output.journal = JournalBuffer::for_save(entry, cost, is_recording);
    replies.into_iter().for_each(|reply| output.idempotency.add(reply));
    if let Some(reason) = new_stretch {
        output.begin_stretch(engine.run(), reason);
    }
    let (tick, paused) = (engine.world().tick_count(), if clock.is_paused() { ", paused," } else { "" });
    tracing::info!("resumed at tick {tick}{paused} in {:.2} s", cost.as_secs_f64());
    host.await_players();
    Ok(host)
}

/// Starts the threads around `run`, and returns a host that neither records nor replays yet.
fn assemble(
    run: Run,
    args: &RunningArgs,
    mut writer: Writer,
    save_writer: Option<SaveWriter>,
    heartbeat: Heartbeat,
) -> Result<Host, HostError> {
    let no_thread = || HostError::system("start a thread");
    let server =
        ControlServer::start(writer.take_listener().into(), Arc::clone(&run.config().scene)).map_err(no_thread())?;
    let save = save_writer.as_ref().map(SaveWriter::save);
    let (save_path, streamer) = (save.map(|save| save.path().into()), args.streamer(save.map(Save::chunk_store))?);
    let (engine, static_publisher) = Engine::from_run(run, streamer, writer.blobs(), args.memory_budget);
    let output =
        OutputQueue::new(IoThread::start(writer, static_publisher, save_writer).map_err(no_thread())?, save_path);
    let (clock, packets) = (TickClock::new(args.paused, args.clock_speed()), PacketScheduler::new());
    Ok(Host::new(JournalledEngine { engine, replay: None, clock, request: None, packets, output, heartbeat }, server))
}

fn load_scene(source: &Path, game: GameKind) -> Result<RunConfig, HostError> {
    let scene = Scene::load(source)?;
    scene.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(RunConfig::new(scene, source_name(source), game))
}

/// Returns the configuration of a new world whose scene wasn't named, or wasn't read because of `--resume`. A game
/// needs no scene.
fn fallback_config(args: &SimArgs, game: GameKind) -> Result<RunConfig, HostError> {
    match &args.scene {
        Some(scene) => load_scene(scene, game),
        None if game.name == GameKind::of::<()>().name => load_scene(Scene::DEFAULT.as_ref(), game),
        None => Ok(RunConfig::new(Scene::default(), "no scene".into(), game)),
    }
}

/// Refuses a save of another scene. A save of an earlier edit of a watched scene is accepted, and then reloaded.
fn check_scene(given: &RunConfig, newest: &Checkpoint, watch: bool, save: &Save) -> Result<(), SaveError> {
    let (theirs, edited) = (&newest.origin.scene_source, newest.origin.scene_source == given.source);
    if (edited && watch) || save.is_of_scene(newest, given) {
        return Ok(());
    }
    let scene = if edited { format!("{theirs} as it was before an edit") } else { format!("another scene, {theirs}") };
    let difference =
        format!("made from {scene}: name another --save, or resume this one with `farfield sim --save` and no scene");
    Err(SaveError::OtherWorld { folder: save.path().into(), difference })
}
