//! What can befall a process.

use std::collections::BTreeMap;
use std::time::Duration;

use super::processes::{Role, Stack};
use crate::harness::SeededRandom;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Kill,
    /// Befalls the successor of one that has just been killed.
    KillAtStart,
    /// It is continued later, while other faults come and go.
    Stop,
    StopAtStart,
    /// SIGTERM, which takes the other way out: the one that clears up.
    Terminate,
    /// It is stopped until the launcher gives up on it.
    Hang,
}

const HEADINGS: [(Fault, &str); 6] = [
    (Fault::Kill, "killed"),
    (Fault::KillAtStart, "at start"),
    (Fault::Stop, "stopped"),
    (Fault::StopAtStart, "at start"),
    (Fault::Terminate, "SIGTERM"),
    (Fault::Hang, "hung"),
];

/// One round: every role suffers, in a random order, though those that are `spared` are only stopped.
pub fn deal(roles: &[Role], spared: &[Role], with_hang: bool, random: &mut SeededRandom) -> Vec<(Role, Fault)> {
    let mut blows: Vec<(Role, &[Fault])> = Vec::new();
    for &role in roles {
        blows.push((role, &[Fault::Stop]));
        if spared.contains(&role) {
            continue;
        }
        let at_start: [&[Fault]; 2] = [&[Fault::Kill, Fault::KillAtStart], &[Fault::Kill, Fault::StopAtStart]];
        blows.extend(at_start.map(|faults| (role, faults)));
        match role {
            Role::Sim if with_hang => blows.push((role, &[Fault::Hang])),
            Role::Sim => blows.push((role, &[Fault::Kill])),
            // A child that exits with 0 has been closed, and rightly stays so.
            Role::Window | Role::Reader => {}
            Role::Launcher | Role::Gateway | Role::Mirror => blows.push((role, &[Fault::Terminate])),
        }
    }
    random.shuffle(&mut blows);
    blows.into_iter().flat_map(|(role, faults)| faults.iter().map(move |&fault| (role, fault))).collect()
}

impl Fault {
    /// Whether it follows the fault before it with no pause.
    pub fn is_at_start(self) -> bool {
        matches!(self, Self::KillAtStart | Self::StopAtStart)
    }

    pub fn inflict(self, role: Role, stack: &mut Stack<'_>, random: &mut SeededRandom, pace: Duration) {
        if self.is_at_start() {
            stack.wait_for(role);
            stack.idle(random.time(role.start_up()));
        }
        match self {
            Self::Kill | Self::KillAtStart => stack.end(role, "KILL"),
            Self::Terminate => stack.end(role, "TERM"),
            Self::Stop | Self::StopAtStart => stack.suspend(role, random.time(2 * pace)),
            Self::Hang => stack.hang(role),
        }
    }
}

pub fn table(tally: &BTreeMap<(Role, Fault), u64>) -> String {
    let row =
        |name: &str, cells: [String; 6]| format!("{name:<10}{}", cells.map(|cell| format!("{cell:>10}")).concat());
    let counts = |role| HEADINGS.map(|(fault, _)| tally.get(&(role, fault)).map_or("-".into(), u64::to_string));
    let rows = Role::ALL.map(|role| row(role.name(), counts(role)));
    format!("{}\n{}", row("", HEADINGS.map(|(_, heading)| heading.into())), rows.join("\n"))
}
