//! The cases, and their answers.
//!
//! Every answer is written out, and no code that it checks had a part in it. The numbers are chosen so
//! that arithmetic on paper is exact. Cells are 256 m wide, and the spaces are in `conformance.toml`.

use glam::DQuat;

/// The point of a probe's model whose place is given beside its origin's.
pub const TIP: [f64; 3] = [0.1, 0.2, 0.3];

/// Takes (x, y, z) to (z, x, y).
const CYCLE: DQuat = DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5);
/// Takes (x, y, z) to (0.28x + 0.96z, y, 0.28z − 0.96x).
const YAW: DQuat = DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// It ends up in a node.
    Still,
    /// It turns about the line through its origin and its tip, so it stays in the packet while both stay put.
    Spinning,
    /// It is teleported back and forth, [`HOP`] apart.
    Hopping,
    /// It goes along its space at the opposite of that space's velocity, which is [`TREADMILL`].
    Walking,
}

/// The metres of a teleport.
pub const HOP: [f64; 3] = [4.0, 1.0, 0.0];
/// Where the treadmill's carrier starts, and its velocity.
pub const TREADMILL: [[f64; 3]; 2] = [[4999.0, 10.0, 4.0], [4.0, 0.0, 0.0]];

pub struct Probe {
    pub space: &'static str,
    pub position: [f64; 3],
    pub rotation: DQuat,
    pub scale: [f64; 3],
    pub motion: Motion,
    /// In render space.
    pub origin: [f64; 3],
    pub tip: [f64; 3],
    pub mirrored: bool,
}

const fn still(position: [f64; 3], origin: [f64; 3], tip: [f64; 3]) -> Probe {
    let (rotation, scale) = (DQuat::IDENTITY, [1.0; 3]);
    Probe { space: "root", position, rotation, scale, motion: Motion::Still, origin, tip, mirrored: false }
}

const fn spinning(position: [f64; 3], origin: [f64; 3], tip: [f64; 3]) -> Probe {
    Probe { motion: Motion::Spinning, ..still(position, origin, tip) }
}

pub struct Case {
    pub title: &'static str,
    /// The camera's space, and its position there. It looks along −Z.
    pub eye: (&'static str, [f64; 3]),
    pub probes: &'static [Probe],
}

/// How long each case lasts.
pub const CASE_TICKS: u64 = 30;

/// The number of the case that is running at a tick.
pub fn case_at(tick: u64) -> usize {
    (tick / CASE_TICKS % CASES.len() as u64) as usize
}

/// The cases in which the packets are altered.
pub const WIDENED: usize = 8;
pub const NEW_EPOCH: usize = 9;

pub const CASES: [Case; 10] = [
    // The origin is (40,000,000, 0, −7,500,032).
    Case {
        title: "40,000 km out",
        eye: ("root", [40_000_123.25, 18.0, -7_499_990.5]),
        probes: &[
            still([40_000_121.25, 18.0, -7_499_996.5], [121.25, 18.0, 35.5], [121.35, 18.2, 35.8]),
            Probe {
                rotation: YAW,
                ..spinning(
                    [40_000_124.250_3, 17.999_7, -7_499_996.5],
                    [124.250_3, 17.999_7, 35.5],
                    [124.566_3, 18.199_7, 35.488],
                )
            },
        ],
    },
    // The eye is on the very corner of its cell. The second probe's offset rounds up to 256.
    Case {
        title: "Cell edges",
        eye: ("root", [40_002_560.0, 256.0, 512.0]),
        probes: &[
            still([40_002_560.0, 256.0, 506.0], [0.0, 0.0, -6.0], [0.1, 0.2, -5.7]),
            spinning([40_002_559.999_999, 258.0, 506.0], [-0.000_001, 2.0, -6.0], [0.099_999, 2.2, -5.7]),
            still([40_002_558.0, 255.999_5, 506.0], [-2.0, -0.000_5, -6.0], [-1.9, 0.199_5, -5.7]),
            spinning([40_002_562.0, 254.0, 506.0], [2.0, -2.0, -6.0], [2.1, -1.8, -5.7]),
        ],
    },
    // The origin is (−256, −256, −256).
    Case {
        title: "Negative cells",
        eye: ("root", [-0.5, -0.5, -0.5]),
        probes: &[
            still([-2.5, -1.0, -6.5], [253.5, 255.0, 249.5], [253.6, 255.2, 249.8]),
            Probe { rotation: CYCLE, ..spinning([1.5, 0.5, -6.5], [257.5, 256.5, 249.5], [257.8, 256.6, 249.7]) },
        ],
    },
    // The origin is (−40,000,000, 0, 0).
    Case {
        title: "Teleports",
        eye: ("root", [-39_999_990.0, 10.0, 10.0]),
        probes: &[Probe {
            motion: Motion::Hopping,
            ..still([-39_999_992.0, 9.5, 4.0], [8.0, 9.5, 4.0], [8.1, 9.7, 4.3])
        }],
    },
    // The origin is (768, 0, 0).
    Case {
        title: "Mirrored models",
        eye: ("root", [1000.0, 10.0, 10.0]),
        probes: &[
            Probe {
                scale: [-1.0, 1.0, 1.0],
                mirrored: true,
                ..still([998.0, 9.0, 4.0], [230.0, 9.0, 4.0], [229.9, 9.2, 4.3])
            },
            Probe { scale: [-1.0, -1.0, 1.0], ..still([1000.0, 11.5, 4.0], [232.0, 11.5, 4.0], [231.9, 11.3, 4.3]) },
            Probe {
                scale: [1.0, 1.0, -2.0],
                rotation: CYCLE,
                mirrored: true,
                ..spinning([1002.0, 9.0, 4.0], [234.0, 9.0, 4.0], [233.4, 9.1, 4.2])
            },
        ],
    },
    // The origin is the outer space's.
    Case {
        title: "Nested spaces, 1e20 m out",
        eye: ("outer", [20.0, 0.5, 0.5]),
        probes: &[
            still([22.5, -1.0, -5.0], [22.5, -1.0, -5.0], [22.6, -0.8, -4.7]).inside("outer"),
            spinning([0.0, 0.0, -1.0], [18.0, 1.0, -7.0], [18.3, 1.1, -6.8]).inside("middle"),
            still([0.5, 0.0, 0.0], [20.02, 1.14, -7.0], [20.008, 1.456, -6.8]).inside("inner"),
        ],
    },
    // The origin is the port space's, whose axes are turned by YAW from the starboard one's.
    Case {
        title: "Neighbouring spaces at 30 km/s",
        eye: ("port", [0.5, 0.5, 0.5]),
        probes: &[
            still([0.0, 1.0, 0.0], [1.0, 1.0, -7.0], [0.74, 1.2, -6.82]).inside("starboard"),
            spinning([-0.5, -1.0, 0.0], [0.86, -1.0, -7.48], [0.6, -0.8, -7.3]).inside("starboard"),
        ],
    },
    // The origin is (4864, 0, 0). Halfway through, the probe crosses into a negative cell of its space.
    Case {
        title: "Walking on a moving space",
        eye: ("root", [5000.0, 10.0, 11.0]),
        probes: &[Probe {
            motion: Motion::Walking,
            ..still([1.0, 0.5, 0.0], [136.0, 10.5, 4.0], [136.1, 10.7, 4.3]).inside("treadmill")
        }],
    },
    // The origin is (0, 0, 9984).
    Case {
        title: "An unknown section, and wider records",
        eye: ("root", [10.0, 10.0, 10_000.0]),
        probes: &[
            spinning([8.0, 10.0, 9994.0], [8.0, 10.0, 10.0], [8.1, 10.2, 10.3]),
            spinning([10.0, 11.5, 9994.0], [10.0, 11.5, 10.0], [10.1, 11.7, 10.3]),
            still([12.0, 10.0, 9994.0], [12.0, 10.0, 10.0], [12.1, 10.2, 10.3]),
        ],
    },
    // The origin is (0, −10,240, 0).
    Case {
        title: "A new epoch",
        eye: ("root", [10.0, -10_000.0, 10.0]),
        probes: &[
            still([8.5, -10_000.0, 4.0], [8.5, 240.0, 4.0], [8.6, 240.2, 4.3]),
            spinning([11.5, -10_000.0, 4.0], [11.5, 240.0, 4.0], [11.6, 240.2, 4.3]),
        ],
    },
];

impl Probe {
    const fn inside(self, space: &'static str) -> Self {
        Self { space, ..self }
    }
}
