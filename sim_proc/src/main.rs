//! `farfield sim` as a program of its own: the simulation of a world that has no game.

fn main() -> std::process::ExitCode {
    farfield_sim::main::<()>()
}
