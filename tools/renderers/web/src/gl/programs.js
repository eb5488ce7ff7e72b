// Shader permutations, compiled on first use. Each feature is a macro, so a material pays only for those it uses.

import { CASCADES, MAX_LAMPS, MAX_SUNS, SHADOW_DEPTH } from "./lighting.js";

/** @typedef {Record<string, string>} Sources */
/** @typedef {(name: string) => WebGLUniformLocation | null} Uniforms */

/** The shadow map's texture unit. Lower units hold a material's maps. */
export const SHADOW_UNIT = 5;
const CONSTANTS = { CASCADES, MAX_LAMPS, MAX_SUNS, SHADOW_DEPTH };

/** @returns {Promise<Sources>} */
export async function fetchSources() {
  const fetchOne = async (/** @type {string} */ name) => {
    const response = await fetch(new URL(`../../shaders/${name}.glsl`, import.meta.url));
    return [name, await response.text()];
  };
  return Object.fromEntries(await Promise.all(["scene", "surface", "sky", "line"].map(fetchOne)));
}

export class Programs {
  /** @type {Map<string, {program: WebGLProgram, uniforms: Uniforms}>} */
  #compiled = new Map();
  #inUse = "";
  #gl;
  #sources;

  /** @param {WebGL2RenderingContext} gl @param {Sources} sources */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#sources = sources;
  }

  /** @param {string} name @param {string} features With spaces between them. */
  use(name, features) {
    const key = `${name} ${features}`;
    const compiled = this.#compiled.get(key) ?? this.#compile(name, features);
    if (key !== this.#inUse) {
      this.#compiled.set(key, compiled);
      this.#gl.useProgram(compiled.program);
      this.#inUse = key;
    }
    return compiled.uniforms;
  }

  /** @param {string} name @param {string} features */
  #compile(name, features) {
    const [gl, program] = [this.#gl, this.#gl.createProgram()];
    const constants = Object.entries(CONSTANTS).map((pair) => pair.join(" "));
    for (const [stage, type] of Object.entries({ VERTEX: gl.VERTEX_SHADER, FRAGMENT: gl.FRAGMENT_SHADER })) {
      const macros = [stage, ...constants, ...features.split(" ").filter(Boolean)].map((macro) => `#define ${macro}`);
      const shader = gl.createShader(type);
      if (!shader) continue;
      gl.shaderSource(shader, ["#version 300 es", ...macros, this.#sources.scene, this.#sources[name]].join("\n"));
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
      const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader)) ?? [];
      throw new Error(`the ${name} shader doesn't compile: ${logs.join("")}${gl.getProgramInfoLog(program)}`);
    }

    /** @type {Map<string, WebGLUniformLocation | null>} */
    const locations = new Map();
    /** @type {Uniforms} */
    const uniforms = (uniform) => {
      if (!locations.has(uniform)) locations.set(uniform, gl.getUniformLocation(program, uniform));
      return locations.get(uniform) ?? null;
    };
    gl.useProgram(program);
    gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, "Scene"), 0);
    for (let unit = 0; unit <= SHADOW_UNIT; unit++)
      gl.uniform1i(uniforms(unit < SHADOW_UNIT ? `map${unit}` : "shadows"), unit);
    return { program, uniforms };
  }
}
