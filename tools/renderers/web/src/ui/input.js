// Keyboard and mouse input, and its mapping to a game's controls.

import { clamp } from "../math.js";

/** @typedef {string | {key?: string, mouse?: string}} Source */
/** @typedef {{name: string, kind: string, bindings: {source: Source, scale: number}[]}} Axis */
/** @typedef {{buttons: {name: string, bindings: Source[]}[], axes: Axis[]}} Controls */

const MOUSE_BUTTONS = ["left", "middle", "right"];

/** Returns a key's code, or the name of a mouse button or axis. @param {Source} source */
const nameOf = (source) => (typeof source === "string" ? source : (source.key ?? source.mouse ?? ""));

export class Input {
  /** The keys and mouse buttons that are down. @type {Set<string>} */
  down = new Set();
  /** The mouse motion since the last frame, in pixels right and down. */
  motion = [0, 0];
  /** The wheel's notches away from the user since the last frame. */
  wheel = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(pressed: string | null) => void} changed Called at once, so that even the shortest press counts.
   */
  constructor(canvas, changed) {
    /** @param {string} name @param {boolean} isDown */
    const set = (name, isDown) => {
      if (this.down.has(name) === isDown) return;
      this.down[isDown ? "add" : "delete"](name);
      changed(isDown ? name : null);
    };
    addEventListener("keydown", (event) => {
      // The browser keeps its own shortcuts.
      if (event.metaKey || event.altKey || /^F\d/.test(event.code)) return;
      // Shift+Tab moves the focus to the buttons, where Tab works as usual.
      const isOnPicture = event.target === document.body;
      if (event.code === "Tab" && (event.shiftKey || !isOnPicture)) return;
      if (/^(Space|Arrow|Tab)/.test(event.code) && isOnPicture) event.preventDefault();
      set(event.code, true);
    });
    addEventListener("keyup", (event) => set(event.code, false));
    addEventListener("blur", () => [...this.down].forEach((name) => set(name, false)));
    canvas.addEventListener("pointerdown", (event) => set(MOUSE_BUTTONS[event.button], true));
    addEventListener("pointerup", (event) => set(MOUSE_BUTTONS[event.button], false));
    addEventListener("pointermove", ({ movementX, movementY }) => {
      const isDragging = MOUSE_BUTTONS.some((button) => this.down.has(button));
      if (isDragging || document.pointerLockElement)
        this.motion = [this.motion[0] + movementX, this.motion[1] + movementY];
    });
    canvas.addEventListener(
      "wheel",
      (event) => (this.wheel -= clamp(event.deltaY / (event.deltaMode ? 3 : 100), -3, 3)),
      { passive: true },
    );
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Returns -1, 0 or 1, according to which of two keys is down. @param {string} less @param {string} more */
  axis(less, more) {
    return Number(this.down.has(more)) - Number(this.down.has(less));
  }

  /** Ends a frame. */
  endFrame() {
    this.motion = [0, 0];
    this.wheel = 0;
  }
}

/** One connection's controls, and the state of each that was last sent to the game. */
export class Bindings {
  /** @type {Map<object, number | boolean>} */
  #sent = new Map();

  /** @param {Controls} controls */
  constructor(controls) {
    this.controls = controls;
  }

  /** @param {string} name */
  uses(name) {
    const { buttons, axes } = this.controls;
    const sources = [
      ...buttons.flatMap((button) => button.bindings),
      ...axes.flatMap((axis) => axis.bindings.map((one) => one.source)),
    ];
    return sources.some((source) => nameOf(source) === name);
  }

  /**
   * Returns the `input` request for these keys and this motion over `seconds`, or null if nothing has changed.
   * @param {Set<string>} down @param {number[]} motion @param {number} seconds
   */
  change(down, motion, seconds) {
    const buttons = this.controls.buttons.flatMap((button) => {
      const isDown = button.bindings.some((source) => down.has(nameOf(source)));
      return this.#hasChanged(button, isDown) ? [[button.name, isDown]] : [];
    });
    const axes = this.controls.axes.flatMap((axis) => {
      const isHeld = axis.kind === "held";
      const amount = (/** @type {string} */ name) =>
        motion[["mouse_x", "mouse_y"].indexOf(name)] ?? Number(down.has(name)) * (isHeld ? 1 : seconds);
      const sum = axis.bindings.reduce((total, { source, scale }) => total + scale * amount(nameOf(source)), 0);
      const value = isHeld ? clamp(sum, -1, 1) : sum;
      return (isHeld ? this.#hasChanged(axis, value) : value !== 0) ? [[axis.name, value]] : [];
    });
    if (buttons.length + axes.length === 0) return null;
    return { op: "input", buttons: Object.fromEntries(buttons), axes: Object.fromEntries(axes) };
  }

  /** @param {object} control @param {number | boolean} value */
  #hasChanged(control, value) {
    const before = this.#sent.get(control) ?? 0;
    this.#sent.set(control, value);
    return Number(before) !== Number(value);
  }

  /** Returns the keys and the name of each control, for the help panel. */
  help() {
    /** @type {(name: string, sources: Source[]) => string[]} */
    const row = (name, sources) => [[...new Set(sources.map(label))].join(" "), name.replaceAll("_", " ")];
    const axes = this.controls.axes.map((axis) =>
      row(
        axis.name,
        axis.bindings.map((one) => one.source),
      ),
    );
    return [...axes, ...this.controls.buttons.map((button) => row(button.name, button.bindings))].filter(
      ([keys]) => keys,
    );
  }
}

/** @param {Source} source */
function label(source) {
  if (typeof source === "string") return "Mouse";
  return source.key?.replace(/^(Key|Digit|Arrow)|(?<=Shift|Control)(Left|Right)$/, "") ?? `${source.mouse} click`;
}
