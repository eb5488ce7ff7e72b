//! The rows of the speed table that need neither a renderer nor a peer. `tools/speed` prints them all.
//!
//! Name some of `wake`, `poses` and `still` to run only those.

#[path = "../measure/mod.rs"]
mod measure;
#[path = "../packet/mod.rs"]
mod packet;
#[path = "../stacks/mod.rs"]
mod stacks;

mod encoding;
mod wake;

const PARTS: [(&str, fn()); 3] =
    [("wake", wake::beside_a_socket), ("poses", encoding::beside_a_memcpy), ("still", encoding::among_still)];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    PARTS.iter().filter(|(name, _)| is_wanted(name)).for_each(|(_, run)| run());
}
