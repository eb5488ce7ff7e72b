//! The rows of the speed table that need neither a renderer nor another transport. `tools/speed` prints them all.
//!
//! Name some of `wake`, `poses`, `still`, `heap` and `piles` to run only those.

#[path = "../measure/mod.rs"]
mod measure;
#[path = "../packet/mod.rs"]
mod packet;
#[path = "../stacks/mod.rs"]
mod stacks;

mod encoding;
mod ticks;
mod wake;

use std::process::ExitCode;

const PARTS: [(&str, fn()); 5] = [
    ("wake", wake::beside_a_socket),
    ("poses", encoding::beside_a_memcpy),
    ("still", encoding::among_still),
    ("heap", ticks::one_heap),
    ("piles", ticks::many_piles),
];

fn main() -> ExitCode {
    if std::env::var_os(stacks::BE_THE_SIMULATION).is_some() {
        return farfield_sim::main::<()>();
    }
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    PARTS.iter().filter(|(name, _)| is_wanted(name)).for_each(|(_, run)| run());
    ExitCode::SUCCESS
}
