// Starts the viewer with the token in the page's address.

import { fetchSources } from "./gl/programs.js";
import { element, show } from "./ui/hud.js";
import { Viewer } from "./viewer.js";

/**
 * Looks up or stores the player's own token for an invitation, so that the same address brings the player back.
 * @param {string} given @param {string} [own]
 */
function remembered(given, own) {
  try {
    if (own && own !== given) localStorage.setItem(`farfield ${given}`, own);
    return localStorage.getItem(`farfield ${given}`) ?? given;
  } catch {
    // The browser has disabled storage for this site.
    return given;
  }
}

/** Returns whether WebGL runs without a GPU. A canvas keeps its first context, so this uses a temporary one. */
function isSoftware() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = info ? gl?.getParameter(info.UNMASKED_RENDERER_WEBGL) : "";
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return /SwiftShader|llvmpipe|Software|Basic Render/i.test(name);
}

async function start() {
  const token = new URLSearchParams(location.hash.slice(1) || location.search).get("token") ?? "";
  if (!/^[\w.-]+$/.test(token))
    throw new Error("This address has no token. Open the whole of one that `farfield serve` printed.");
  const canvas = /** @type {HTMLCanvasElement} */ (element("picture"));
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: !isSoftware() });
  if (!gl) throw new Error("The viewer needs WebGL2, which this browser lacks or has turned off.");
  const started = new Viewer(gl, await fetchSources(), remembered(token), (own) => remembered(token, own));
  await started.start();
  return started;
}

addEventListener("hashchange", () => location.reload());
addEventListener("error", ({ message }) => show("notice", `The viewer has stopped: ${message}`));

/** The running viewer, for use in the console and in tests. */
export const viewer = await start().catch((error) => show("notice", error.message));
