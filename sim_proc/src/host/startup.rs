//! Getting from the flags to a world that is ready to tick: a new one, a saved one, or a replay.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use farfield_shm::Writer;
use farfield_shm::process::Lifeline;

use super::archivist::Archivist;
use super::clock::Clock;
use super::escort::Escort;
use super::ledger::Ledger;
use super::recorder::{Keeping, Recorder};
use super::replay::Replay;
use super::server::Server;
use super::watch::{self, source_name};
use super::{Failure, Host, RunningArgs, SimArgs};
use crate::content::{Library, Scene};
use crate::history::{self, Checkpoint, Journal, Playback, Recovered, Run, Save, SaveError, Stage};
use crate::publish;
use crate::stream::Progress;
use crate::world::GameKind;

impl Host {
    pub(super) fn live(args: &SimArgs, game: GameKind, lifeline: Lifeline) -> Result<Self, Failure> {
        // A bad scene is refused before anything is made. One that a save makes needless isn't read.
        let given = args.scene.as_deref().filter(|_| !args.resume).map(|scene| load(scene, game)).transpose()?;
        let writer = Writer::create(&args.running.name)?;
        let save = args.save.as_deref().map(Save::for_writing).transpose()?.map(Arc::new);
        let mut host = match save.as_ref().and_then(|save| Some((save, save.newest()?))) {
            Some((save, newest)) => {
                save.check_game(game)?;
                given.iter().try_for_each(|given| check_scene(given, &newest, args.watch, save))?;
                let library = given.map_or_else(Library::default, |given| given.scene.library.clone());
                let mut escort = Escort::start("resuming", &args.running)?;
                let recovered =
                    history::recover(save, &library, game, &mut |world, headway| escort.follow(world, headway))?;
                drop(escort);
                Self::resumed(args, recovered, save, writer, lifeline)?
            }
            None => {
                let stage = given.map_or_else(|| unnamed_or_unread(args, game), Ok)?;
                let _progress = Progress::begin(format!("building {}", stage.source), "entities");
                let run = Run::begin(stage, args.seed.unwrap_or_default())?;
                let keep = |save: &Arc<Save>| keeping(save, save.begin(run.capture(0, Some("the world began")))?);
                let history = save.as_ref().map(keep).transpose()?;
                let mut host = Self::new(run, &args.running, writer, history, lifeline)?;
                if save.is_some() {
                    host.ledger = Ledger::keeping(0, Duration::ZERO, !args.no_journal);
                }
                host
            }
        };
        (host.last_tick, host.scenes) = (args.ticks, super::scenes::on_offer(args, game));
        if let Some(file) = args.scene.clone().filter(|scene| args.watch && scene.is_file()) {
            let edits = watch::start(file, &host.run.stage().scene.sources, game).map_err(std::io::Error::other);
            host.edits = Some(edits.map_err(Failure::system("watch the scene for edits"))?);
        }
        Ok(host)
    }

    fn resumed(
        args: &SimArgs,
        recovered: Recovered,
        save: &Arc<Save>,
        writer: Writer,
        lifeline: Lifeline,
    ) -> Result<Self, Failure> {
        let Recovered { run, journal, entry, pace, receipts, begins, cost } = recovered;
        if args.seed.is_some_and(|seed| seed != run.world().seed()) && !args.resume {
            tracing::warn!("--seed has no effect on a saved world, and this one has seed {}", run.world().seed());
        }
        let mut host = Self::new(run, &args.running, writer, Some(keeping(save, journal)?), lifeline)?;
        let mut recording = !args.no_journal;
        match pace {
            Some(pace) if args.resume => {
                host.clock.set(pace.paused, pace.speed);
                recording = pace.journal;
            }
            Some(pace) if pace.paused && !pace.ended => host.clock.set(true, host.clock.speed()),
            _ => {}
        }
        host.ledger = Ledger::keeping(entry, cost, recording);
        receipts.into_iter().for_each(|receipt| host.receipts.add(receipt));
        if let Some(reason) = begins {
            host.ledger.begin_stretch(&host.run, reason, &mut host.batch);
        }
        let (tick, paused) = (host.moment().tick, if host.clock.is_paused() { ", paused," } else { "" });
        tracing::info!("resumed at tick {tick}{paused} in {:.2} s", cost.as_secs_f64());
        host.await_players();
        Ok(host)
    }

    pub(super) fn replaying(
        path: &Path,
        args: &RunningArgs,
        game: GameKind,
        lifeline: Lifeline,
    ) -> Result<Self, Failure> {
        let (playback, run) = Playback::open(Save::for_reading(path)?, game)?;
        let mut host = Self::new(run, args, Writer::create(&args.name)?, None, lifeline)?;
        (host.replay, host.save) = (Some(Replay::new(playback, args.paused)), Some(path.into()));
        Ok(host)
    }

    fn new(
        run: Run,
        args: &RunningArgs,
        mut writer: Writer,
        history: Option<Keeping>,
        lifeline: Lifeline,
    ) -> Result<Self, Failure> {
        let (publisher, scenery) = publish::open(writer.blobs(), args.memory_budget.for_scenery());
        let server = Server::start(writer.take_listener(), Arc::clone(&run.stage().scene));
        Ok(Self {
            run,
            replay: None,
            last_tick: None,
            clock: Clock::new(args.paused, args.clock_speed()),
            timings: Default::default(),
            lifeline,
            edits: None,
            scenes: Vec::new(),
            server: server.map_err(Failure::system("start a thread"))?,
            clients: Default::default(),
            job: None,
            deferred: VecDeque::new(),
            stoppers: Vec::new(),
            roll_call: None,
            receipts: Default::default(),
            requests_refused: 0,
            save: history.as_ref().map(|history| history.save.path().into()),
            ledger: Ledger::default(),
            streamer: args.streamer(history.as_ref().map(|history| history.save.vault()))?,
            publisher,
            views: Vec::new(),
            notices: Default::default(),
            vigil: Default::default(),
            stale: true,
            last_packet: Instant::now(),
            batch: Default::default(),
            recorder: Recorder::start(writer, scenery, history).map_err(Failure::system("start a thread"))?,
        })
    }
}

fn load(source: &Path, game: GameKind) -> Result<Stage, Failure> {
    let scene = Scene::load(source)?;
    scene.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(Stage::new(scene, source_name(source), game))
}

/// The stage for a new world whose scene hasn't been loaded. A game can do without one.
fn unnamed_or_unread(args: &SimArgs, game: GameKind) -> Result<Stage, Failure> {
    match &args.scene {
        Some(scene) => load(scene, game),
        None if game.name == GameKind::of::<()>().name => load(Scene::DEFAULT.as_ref(), game),
        None => Ok(Stage::new(Scene::default(), "no scene".into(), game)),
    }
}

/// Refuses a save of another scene. One of an earlier edit of a watched scene is about to be reloaded.
fn check_scene(given: &Stage, newest: &Checkpoint, watch: bool, save: &Save) -> Result<(), SaveError> {
    let (theirs, edited) = (&newest.origin.scene_source, newest.origin.scene_source == given.source);
    if (edited && watch) || save.is_of_scene(newest, given) {
        return Ok(());
    }
    let scene = if edited { format!("{theirs} as it was before an edit") } else { format!("another scene, {theirs}") };
    let difference =
        format!("made from {scene}: name another --save, or resume this one with `farfield sim --save` and no scene");
    Err(SaveError::OtherWorld { folder: save.path().into(), difference })
}

fn keeping(save: &Arc<Save>, journal: Journal) -> Result<Keeping, Failure> {
    Ok(Keeping { journal, archivist: Archivist::start(save)?, save: Arc::clone(save) })
}
