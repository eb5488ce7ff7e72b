//! The buttons and axes that a game reads, and their default bindings.

use serde::{Deserialize, Serialize};

use super::forward_compat::skip_unknown_items;

/// A game's named inputs. The default is the stock character's: the axes `move_x` (right), `move_y`
/// (forward), `look_x` (degrees right) and `look_y` (degrees up), and the buttons `jump`, `run` and
/// `camera`.
///
/// ```
/// use farfield_shm::wire::control::{Controls, MouseButton, Source};
///
/// let controls = Controls::default().button("throw", [Source::Mouse(MouseButton::Left), Source::key("KeyE")]);
/// assert_eq!(controls.buttons.last().unwrap().name, "throw");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Controls {
    /// The digital inputs, which are either down or up.
    pub buttons: Vec<Button>,
    /// The analogue inputs, which have a value.
    #[serde(deserialize_with = "skip_unknown_items")]
    pub axes: Vec<Axis>,
}

/// An input that is down while any of its sources is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Button {
    /// The name that the game and `input` requests use.
    pub name: String,
    /// Its default keys and mouse buttons.
    #[serde(deserialize_with = "skip_unknown_items")]
    pub bindings: Vec<Source>,
}

/// An input with a value: the sum of its bindings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// The name that the game and `input` requests use.
    pub name: String,
    /// Whether its value is a position or a running total.
    pub kind: AxisKind,
    /// Its default sources.
    #[serde(deserialize_with = "skip_unknown_items")]
    pub bindings: Vec<Binding>,
}

/// What an axis's value means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AxisKind {
    /// A position from −1 to 1, like a stick's. An `input` request sets it.
    Held,
    /// A running total, like a look angle. An `input` request adds to it, so no motion is lost
    /// between ticks.
    Accumulating,
}

/// One source's contribution to an axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binding {
    /// The key, button or mouse motion that moves the axis.
    pub source: Source,
    /// What a key or button adds while it is down (each second, if the axis accumulates), or what a
    /// pixel of mouse motion adds.
    pub scale: f64,
}

/// Something that a player can press or move.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// A key, by its place on the keyboard: a W3C `KeyboardEvent.code` such as `KeyW` or `Space`.
    Key(String),
    /// A mouse button.
    Mouse(MouseButton),
    /// Mouse motion to the right.
    MouseX,
    /// Mouse motion down the screen.
    MouseY,
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MouseButton {
    /// The primary button.
    Left,
    /// The wheel.
    Middle,
    /// The secondary button.
    Right,
}

impl Source {
    /// Returns the [key](Self::Key) with this code.
    pub fn key(code: &str) -> Self {
        Self::Key(code.into())
    }
}

impl Controls {
    /// Returns an empty set of inputs, for a game that doesn't use the stock character.
    pub fn none() -> Self {
        Self { buttons: Vec::new(), axes: Vec::new() }
    }

    /// Adds a button, replacing any of the same name.
    #[must_use]
    pub fn button(mut self, name: &str, bindings: impl IntoIterator<Item = Source>) -> Self {
        self.buttons.retain(|button| button.name != name);
        self.buttons.push(Button { name: name.into(), bindings: bindings.into_iter().collect() });
        self
    }

    /// Adds an axis, replacing any of the same name. Each source comes with its [`Binding::scale`].
    #[must_use]
    pub fn axis(mut self, name: &str, kind: AxisKind, bindings: impl IntoIterator<Item = (Source, f64)>) -> Self {
        self.axes.retain(|axis| axis.name != name);
        let bindings = bindings.into_iter().map(|(source, scale)| Binding { source, scale }).collect();
        self.axes.push(Axis { name: name.into(), kind, bindings });
        self
    }
}

impl Default for Controls {
    fn default() -> Self {
        const DEGREES_PER_PIXEL: f64 = 0.15;
        const DEGREES_PER_SECOND: f64 = 120.0;
        let pair = |less, more, scale: f64| [(Source::key(less), -scale), (Source::key(more), scale)];
        let look = |less, more, mouse| pair(less, more, DEGREES_PER_SECOND).into_iter().chain([mouse]);
        Self::none()
            .axis("move_x", AxisKind::Held, pair("KeyA", "KeyD", 1.0))
            .axis("move_y", AxisKind::Held, pair("KeyS", "KeyW", 1.0))
            .axis(
                "look_x",
                AxisKind::Accumulating,
                look("ArrowLeft", "ArrowRight", (Source::MouseX, DEGREES_PER_PIXEL)),
            )
            .axis("look_y", AxisKind::Accumulating, look("ArrowDown", "ArrowUp", (Source::MouseY, -DEGREES_PER_PIXEL)))
            .button("jump", [Source::key("Space")])
            .button("run", [Source::key("ShiftLeft"), Source::key("ShiftRight")])
            .button("camera", [Source::key("KeyC")])
    }
}
