//! `farfield doctor`: checks the GPU, the display, shared memory and the temporary folder.

use std::process::ExitCode;

use farfield_shm::process::EXIT_FAILURE;
use farfield_shm::wire::{ContainerKind, Encoder, Instance};
use farfield_shm::{WorldName, Writer};
use serde::Serialize;

use super::print::{print_json, print_result};
use crate::failure::CommandFailure;
use crate::scratch::ScratchDir;

/// The number of moving instances that shared memory should have room for.
const BUSY_WORLD_INSTANCES: usize = 100_000;

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum CheckStatus {
    Ok,
    /// Farfield works, but with fewer features or more slowly.
    Warning,
    Problem,
}

/// A verdict, and what was found or what to do.
type Finding = (CheckStatus, String);

pub fn doctor(args: &DoctorArgs) -> Result<ExitCode, CommandFailure> {
    let world: WorldName = format!("doctor-{}", std::process::id()).parse().map_err(CommandFailure::other)?;
    let findings = [
        ("adapter", adapter()),
        ("display", display()),
        ("shared memory", shared_memory(&world)),
        ("temporary saves", temporary_saves()),
    ];
    let is_healthy = findings.iter().all(|(_, (verdict, _))| *verdict != CheckStatus::Problem);
    if args.json {
        let check = |(name, (verdict, detail)): &(&str, Finding)| serde_json::json!({"name": name, "verdict": verdict, "detail": detail});
        print_json(&serde_json::json!({"ok": is_healthy, "checks": findings.each_ref().map(check)}))?;
    } else {
        let line = |(name, (verdict, detail)): &(&str, Finding)| {
            format!("{:<8} {name:<16} {detail}", ["ok", "warning", "PROBLEM"][*verdict as usize])
        };
        print_result(findings.each_ref().map(line).join("\n"))?;
    }
    Ok(if is_healthy { ExitCode::SUCCESS } else { EXIT_FAILURE.into() })
}

#[cfg(feature = "render")]
fn adapter() -> Finding {
    match farfield_render::check_adapter() {
        Ok(adapter) if adapter.is_software => {
            let help = "It draws in software, at the low preset. If this machine has a GPU, install its Vulkan driver";
            (CheckStatus::Warning, format!("{}. {help}", adapter.description))
        }
        Ok(adapter) => {
            let preset = format!("{:?}", adapter.preset).to_lowercase();
            (CheckStatus::Ok, format!("{}, at the {preset} preset", adapter.description))
        }
        Err(error) => (CheckStatus::Problem, error.to_string()),
    }
}

#[cfg(feature = "render")]
fn display() -> Finding {
    let found = farfield_render::check_display();
    found.map_or_else(
        |error| (CheckStatus::Warning, error.to_string()),
        |()| (CheckStatus::Ok, "a window can be opened".into()),
    )
}

#[cfg(not(feature = "render"))]
fn adapter() -> Finding {
    (CheckStatus::Ok, "the server build needs none".into())
}

#[cfg(not(feature = "render"))]
use self::adapter as display;

/// Tests shared memory by creating a world in the real runtime folder, and growing its ring.
fn shared_memory(world: &WorldName) -> Finding {
    let mut writer = match Writer::create(world) {
        Ok(writer) => writer,
        Err(error) => return (CheckStatus::Problem, error.to_string()),
    };
    let mut packet = Encoder::new(ContainerKind::PACKET, 1);
    packet.reserve::<Instance>(BUSY_WORLD_INSTANCES);
    match writer.publish(packet.finish()) {
        Ok(()) => {
            let folder = world.runtime_dir().display();
            (
                CheckStatus::Ok,
                format!("there is room for {BUSY_WORLD_INSTANCES} moving bodies, and worlds are listed in {folder}"),
            )
        }
        Err(error) => {
            (CheckStatus::Warning, format!("small worlds fit, but for {BUSY_WORLD_INSTANCES} moving bodies {error}"))
        }
    }
}

fn temporary_saves() -> Finding {
    match ScratchDir::create() {
        Ok(scratch) => (CheckStatus::Ok, format!("they go in {}", scratch.base().display())),
        Err(failure) => (CheckStatus::Problem, failure.to_string()),
    }
}
