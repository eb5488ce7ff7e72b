//! A launcher with its simulation and renderers, a gateway and a mirror, all killed, stopped and
//! continued at random while commands pour in. `docs/testing.md` says how to run it for longer.

mod commands;
mod faults;
mod history;
mod leftovers;
mod packets;
mod processes;
mod resource_growth;
mod worker;

use std::collections::BTreeMap;
use std::io::Write;
use std::time::{Duration, Instant};

use self::faults::Fault;
use self::processes::{Role, Stack};
use self::resource_growth::ResourceUsage;
use self::worker::Worker;
use crate::harness::{Sandbox, SeededRandom};

const SCENE: &str = include_str!("scene.toml");

/// The run's four acts, by whom each lets live. A leak shows only in a process that outlasts many faults.
const ACTS: [&[Role]; 4] =
    [&[Role::Launcher, Role::Window, Role::Reader, Role::Mirror], &[Role::Launcher, Role::Sim], &[Role::Gateway], &[]];
/// A slow machine takes longer rather than see fewer: over a thousand in half an hour.
const FAULTS_A_MINUTE: u64 = 36;
/// From this length on, remembered keys would pass for a leak while they filled up.
const LONG: Duration = Duration::from_secs(600);
/// A hang lasts until the launcher's patience ends, so only one round in this many has one.
const ROUNDS_TO_A_HANG: usize = 8;

fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect("a whole number"))
}

/// A sandbox with the scene in it.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("chaos.toml", SCENE);
    sandbox
}

/// Unlike `eprintln!`, this isn't captured.
fn say(text: &str) {
    std::io::stderr().write_all(format!("{text}\n").as_bytes()).unwrap();
}

#[test]
fn faults_at_random_tear_lose_repeat_and_leak_nothing() {
    let (seconds, seed) = (setting("FARFIELD_CHAOS_SECONDS", 10), setting("FARFIELD_CHAOS_SEED", 1));
    let length = Duration::from_secs(seconds);
    // The longest pause between two faults.
    let pace = (length / 300).clamp(Duration::from_millis(300), Duration::from_secs(3));
    let sandbox = sandbox();
    let mut ledgers = Vec::from_iter((length >= LONG).then(|| commands::fill_keys(&sandbox)));
    let (started, mut random) = (Instant::now(), SeededRandom(seed));
    let mut stack = Stack::start(&sandbox, pace);
    let worlds = stack.worlds();
    let watchers = worlds.clone().map(packets::watcher);
    let commanders = [commands::owner(worlds[0].clone()), commands::visitor(worlds[1].clone())];
    let settle = |stack: &mut Stack<'_>| {
        stack.recover();
        let marks = (commanders.each_ref().map(Worker::progress), watchers.each_ref().map(Worker::progress));
        stack.wait("commands and packets to get through", |_| {
            (commanders.iter().zip(marks.0).all(|(commander, mark)| commander.progress() > mark)
                && watchers.iter().zip(marks.1).all(|(watcher, mark)| watcher.progress() > mark))
            .then_some(())
        });
    };
    settle(&mut stack);
    let segments = stack.segments();
    let mut usages = vec![ResourceUsage::take(&mut stack, &segments)];

    let mut tally = BTreeMap::<(Role, Fault), u64>::new();
    for (act, spared) in (1..).zip(ACTS) {
        loop {
            let with_hang = usages.len() % ROUNDS_TO_A_HANG == 0;
            for (role, fault) in faults::deal(&stack.roles(), spared, with_hang, &mut random) {
                if !fault.is_at_start() {
                    stack.idle(random.time(pace));
                }
                fault.inflict(role, &mut stack, &mut random, pace);
                *tally.entry((role, fault)).or_default() += 1;
            }
            settle(&mut stack);
            usages.push(ResourceUsage::take(&mut stack, &segments));
            let quota = seconds * FAULTS_A_MINUTE / 60 * u64::from(act) / ACTS.len() as u64;
            if started.elapsed() >= length * act / ACTS.len() as u32 && tally.values().sum::<u64>() >= quota {
                break;
            }
        }
    }

    ledgers.extend(commanders.map(Worker::finish));
    let sightings = watchers.map(Worker::finish);
    // One more crash and one more command, which shows up the loss of the ones before it.
    Fault::Kill.inflict(Role::Sim, &mut stack, &mut random, pace);
    stack.recover();
    let last = commands::conclude(&worlds[0]);
    let lasted = started.elapsed().as_secs();
    let log = stack.stop();

    let findings = [
        ("packets", Ok(packets::summary(&sightings))),
        ("commands", commands::audit(&ledgers, last)),
        ("history", history::audit(&sandbox, &log)),
        ("left behind", leftovers::audit(&sandbox, &segments)),
        ("growth", resource_growth::audit(&usages)),
    ];
    let line = |(name, finding): &(&str, Result<String, String>)| match finding {
        Ok(text) => format!("{name}: {text}"),
        Err(text) => format!("{name}: FAILED: {text}"),
    };
    let (count, rounds) = (tally.values().sum::<u64>(), usages.len() - 1);
    let heading = format!("chaos: seed {seed}, {lasted} s, {count} faults in {rounds} rounds");
    say(&[heading, faults::table(&tally), resource_growth::table(&usages), findings.each_ref().map(line).join("\n")]
        .join("\n\n"));
    assert!(findings.iter().all(|(_, finding)| finding.is_ok()));
}
