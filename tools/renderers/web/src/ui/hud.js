// The heads-up display (HUD). Names and a game's text are only ever set as text, never as markup.

import * as wire from "../wire/records.js";

const [GAME, NOTICE] = [0, 1];

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id @param {string} text */
export function show(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {number} value @param {number} decimals */
const formatNumber = (value, decimals = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

export class Hud {
  /** The counters at the start of the current interval for measuring rates. */
  #counted = { at: 0, frames: 0, bytes: 0 };
  #rates = "";
  #help = "";

  /**
   * Shows a frame's statistics and the game's text, and returns the engine's notice.
   * @param {import("../scene/draw_list.js").Frame} frame @param {bigint} player @param {number} bytes The total received.
   */
  update({ instant: { tick, spaces }, viewpoint: { eye } }, player, bytes) {
    const [now, counted] = [performance.now(), this.#counted];
    counted.frames++;
    if (now - counted.at > 1000) {
      const seconds = (now - counted.at) / 1000;
      this.#rates = ` · ${formatNumber(counted.frames / seconds)} fps · ${formatNumber((bytes - counted.bytes) / seconds / 1000, 1)} kB/s`;
      this.#counted = { at: now, frames: 0, bytes };
    }
    const space = eye.space === 0 ? "" : `${spaces.get(eye.space)?.name || `space ${eye.space}`} · `;
    show(
      "place",
      space +
        spaces
          .metres(eye)
          .map((metres) => formatNumber(metres, 2))
          .join(" / ") +
        " m",
    );
    show("figures", `tick ${formatNumber(tick.info.tick)}${tick.isPaused ? ", paused" : ""}${this.#rates}`);

    const pieces = tick.packet.records(wire.HUD_TEXT);
    /** @type {(kind: number, whose: bigint) => string} */
    const joined = (kind, whose) =>
      pieces.reduce((text, one) => text + (one.kind === kind && one.player === whose ? one.text : ""), "");
    const textOf = (/** @type {number} */ kind) =>
      [...new Set([0n, player])]
        .map((whose) => joined(kind, whose))
        .filter(Boolean)
        .join("\n");
    show("game", textOf(GAME));
    return textOf(NOTICE);
  }

  /** @param {string[][]} rows Keys, and what they do. */
  help(rows) {
    if (this.#help === String(rows)) return;
    this.#help = String(rows);
    const cells = rows.flatMap((row) =>
      row.map((text, at) => Object.assign(document.createElement(at ? "dd" : "dt"), { textContent: text })),
    );
    element("help").replaceChildren(...cells);
  }
}
