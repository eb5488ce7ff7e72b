//! `farfield doctor`.

use std::process::ExitCode;

use farfield_shm::process::EXIT_FAILURE;
use farfield_shm::wire::{ContainerKind, Encoder, Instance};
use farfield_shm::{WorldName, Writer};
use serde::Serialize;

use super::{answer, answer_json};
use crate::failure::Failure;
use crate::scratch::Scratch;

/// The moving instances of a busy world, for which there should be room.
const BUSY_WORLD: usize = 100_000;

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Ok,
    /// Farfield works, with less.
    Warning,
    Problem,
}

/// A verdict, and what was found or what to do.
type Finding = (Verdict, String);

pub fn doctor(args: &DoctorArgs) -> Result<ExitCode, Failure> {
    let world: WorldName = format!("doctor-{}", std::process::id()).parse().map_err(Failure::other)?;
    let findings = [
        ("adapter", adapter()),
        ("display", display()),
        ("shared memory", shared_memory(&world)),
        ("temporary saves", temporary_saves()),
    ];
    let is_well = findings.iter().all(|(_, (verdict, _))| *verdict != Verdict::Problem);
    if args.json {
        let check = |(name, (verdict, detail)): &(&str, Finding)| serde_json::json!({"name": name, "verdict": verdict, "detail": detail});
        answer_json(&serde_json::json!({"ok": is_well, "checks": findings.each_ref().map(check)}))?;
    } else {
        let line = |(name, (verdict, detail)): &(&str, Finding)| {
            format!("{:<8} {name:<16} {detail}", ["ok", "warning", "PROBLEM"][*verdict as usize])
        };
        answer(findings.each_ref().map(line).join("\n"))?;
    }
    Ok(if is_well { ExitCode::SUCCESS } else { EXIT_FAILURE.into() })
}

#[cfg(feature = "render")]
fn adapter() -> Finding {
    match farfield_render::check_adapter() {
        Ok(adapter) if adapter.is_software => {
            let cure = "It draws in software, at the low preset. If this machine has a GPU, install its Vulkan driver";
            (Verdict::Warning, format!("{}. {cure}", adapter.description))
        }
        Ok(adapter) => {
            let preset = format!("{:?}", adapter.preset).to_lowercase();
            (Verdict::Ok, format!("{}, at the {preset} preset", adapter.description))
        }
        Err(error) => (Verdict::Problem, error.to_string()),
    }
}

#[cfg(feature = "render")]
fn display() -> Finding {
    let found = farfield_render::check_display();
    found
        .map_or_else(|error| (Verdict::Warning, error.to_string()), |()| (Verdict::Ok, "a window can be opened".into()))
}

#[cfg(not(feature = "render"))]
fn adapter() -> Finding {
    (Verdict::Ok, "the server build needs none".into())
}

#[cfg(not(feature = "render"))]
use self::adapter as display;

/// Makes a real world, in the real runtime folder, and grows its ring.
fn shared_memory(world: &WorldName) -> Finding {
    let mut writer = match Writer::create(world) {
        Ok(writer) => writer,
        Err(error) => return (Verdict::Problem, error.to_string()),
    };
    let mut packet = Encoder::new(ContainerKind::PACKET, 1);
    packet.reserve::<Instance>(BUSY_WORLD);
    match writer.publish(packet.finish()) {
        Ok(()) => {
            let folder = world.runtime_dir().display();
            (Verdict::Ok, format!("there is room for {BUSY_WORLD} moving bodies, and worlds are listed in {folder}"))
        }
        Err(error) => (Verdict::Warning, format!("small worlds fit, but for {BUSY_WORLD} moving bodies {error}")),
    }
}

fn temporary_saves() -> Finding {
    match Scratch::create() {
        Ok(scratch) => (Verdict::Ok, format!("they go in {}", scratch.base().display())),
        Err(failure) => (Verdict::Problem, failure.to_string()),
    }
}
