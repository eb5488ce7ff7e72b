// The render passes: shadow maps, opaque surfaces, the sky, lines and blended surfaces.

import { dot, scale } from "../math.js";
import { cellRefOf } from "../scene/spaces.js";
import { fromEye } from "../scene/viewpoint.js";
import * as wire from "../wire/records.js";
import { FIRST_INSTANCE_LOCATION } from "./gpu_resources.js";
import { INSTANCE_ATTRIBUTES, INSTANCE_FLOATS } from "./batches.js";
import { CASCADES, SHADOW_DEPTH, lightingOf } from "./lighting.js";
import { Programs, SHADOW_UNIT } from "./programs.js";

/** @typedef {import("../scene/draw_list.js").Frame} Frame */
/** @typedef {import("../scene/draw_list.js").Draw} Draw */
/** @typedef {import("../scene/portal_culling.js").PortalVisibility} PortalVisibility */
/** @typedef {import("./gpu_resources.js").Part} Part */

const BLEND = 2;

export class Renderer {
  #gl;
  #programs;
  #scene;
  /** The width of a shadow map, in texels. */
  #texels;
  #shadows;
  #shadowTarget;
  #lines;
  #lineVertices;

  /** @param {WebGL2RenderingContext} gl @param {import("./programs.js").Sources} sources */
  constructor(gl, sources) {
    this.#gl = gl;
    // Antialiasing is off only on a software renderer, which also needs smaller shadow maps.
    this.#texels = gl.getContextAttributes()?.antialias ? 2048 : 768;
    this.#programs = new Programs(gl, sources);
    this.#scene = gl.createBuffer();
    this.#shadows = gl.createTexture();
    this.#shadowTarget = gl.createFramebuffer();
    gl.activeTexture(gl.TEXTURE0 + SHADOW_UNIT);
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, this.#shadows);
    gl.texStorage3D(gl.TEXTURE_2D_ARRAY, 1, gl.DEPTH_COMPONENT16, this.#texels, this.#texels, CASCADES);
    gl.texParameteri(gl.TEXTURE_2D_ARRAY, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D_ARRAY, gl.TEXTURE_MIN_FILTER, gl.LINEAR);

    this.#lines = gl.createBuffer();
    this.#lineVertices = gl.createVertexArray();
    gl.bindVertexArray(this.#lineVertices);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#lines);
    for (const location of [0, 1]) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 24, 12 * location);
    }
    gl.bindVertexArray(null);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
    gl.polygonOffset(1.5, 2);
  }

  /** @param {Frame} frame @param {PortalVisibility} rooms */
  draw(frame, rooms) {
    const [gl, { viewpoint }, lighting] = [this.#gl, frame, lightingOf(frame, rooms, this.#texels)];
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, this.#scene);
    gl.bufferData(gl.UNIFORM_BUFFER, lighting.block, gl.STREAM_DRAW);
    this.#castShadows(frame, rooms, lighting);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, viewpoint.size[0], viewpoint.size[1]);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const seen = frame.draws.filter((draw) => viewpoint.intersectsSphere(draw.middle, draw.radius));
    this.#drawSurfaces(seen, false, frame, rooms, lighting.features);
    this.#programs.use("sky", lighting.features);
    gl.bindVertexArray(null);
    gl.disable(gl.CULL_FACE);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    this.#drawLines(frame);

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.#drawSurfaces(seen.reverse(), true, frame, rooms, lighting.features);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    gl.bindVertexArray(null);
  }

  /** @param {Frame} frame @param {PortalVisibility} rooms @param {ReturnType<typeof lightingOf>} lighting */
  #castShadows({ draws, viewpoint }, rooms, { cascades, sunAxes }) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
    gl.viewport(0, 0, this.#texels, this.#texels);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    cascades.forEach(({ middle, radius }, layer) => {
      gl.framebufferTextureLayer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, this.#shadows, 0, layer);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      const [texel, reach] = [(2 * radius) / this.#texels, [radius, radius, radius * SHADOW_DEPTH]];
      for (const draw of draws) {
        const isOutside = sunAxes.some(
          (axis, at) => Math.abs(dot(axis, draw.middle) - middle[at]) > reach[at] + draw.radius,
        );
        if (isOutside || !rooms.exists(draw.batch.group.room)) continue;
        for (const part of draw.batch.model.parts) {
          if (part.material.alphaMode === BLEND || part.mesh.mode !== gl.TRIANGLES) continue;
          const isMasked = part.material.alphaMode !== 0;
          const uniforms = this.#programs.use("surface", isMasked ? `CASTER ${part.material.features}` : "CASTER");
          gl.uniform1i(uniforms("cascade"), layer);
          if (isMasked) this.#bindMaterial(draw, part, viewpoint.spaces.cellWidth, uniforms);
          this.#drawPart(draw, part, Math.max(texel / 2, draw.distance / viewpoint.detail), 0n, uniforms);
        }
      }
    });
    gl.disable(gl.POLYGON_OFFSET_FILL);
  }

  /** @type {(draws: Draw[], areBlended: boolean, frame: Frame, rooms: PortalVisibility, features: string) => void} */
  #drawSurfaces(draws, areBlended, { viewpoint }, rooms, features) {
    const gl = this.#gl;
    gl.enable(gl.SCISSOR_TEST);
    for (const draw of draws) {
      const window = rooms.window(draw.batch.group.room);
      if (!window) continue;
      const pixels = window.map((edge, at) =>
        (at < 2 ? Math.floor : Math.ceil)(((edge + 1) / 2) * viewpoint.size[at % 2]),
      );
      for (const part of draw.batch.model.parts) {
        if ((part.material.alphaMode === BLEND) !== areBlended) continue;
        gl.scissor(pixels[0], pixels[1], pixels[2] - pixels[0], pixels[3] - pixels[1]);
        const isFlat = !part.mesh.hasNormals && !part.material.isUnlit;
        const uniforms = this.#programs.use(
          "surface",
          `${features} ${part.material.features}${isFlat ? " UNLIT" : ""}`,
        );
        this.#bindMaterial(draw, part, viewpoint.spaces.cellWidth, uniforms);
        this.#drawPart(draw, part, draw.distance / viewpoint.detail, viewpoint.eye.hides, uniforms);
      }
    }
    gl.disable(gl.SCISSOR_TEST);
  }

  /** @type {(draw: Draw, part: Part, cellWidth: number, uniforms: import("./programs.js").Uniforms) => void} */
  #bindMaterial({ batch, corner }, { material }, cellWidth, uniforms) {
    const gl = this.#gl;
    gl.uniform4fv(uniforms("baseColor"), material.baseColor);
    gl.uniform4fv(uniforms("glow"), [...material.emissive, material.alphaCutoff]);
    gl.uniform4fv(uniforms("finish"), [
      material.metallic,
      material.roughness,
      material.normalScale,
      material.occlusionStrength,
    ]);
    if (material.checker > 0) {
      // This is the camera's phase in the pattern, which is anchored to the space however far out the cell lies.
      const cells = BigInt(Math.ceil((2 * material.checker) / cellWidth));
      const metres = batch.group.cellRef.cell.map(
        (index, axis) => Number(index % cells) * cellWidth + corner.eye[axis],
      );
      const phase = scale(metres, 1 / material.checker).map((squares) => squares % 2);
      gl.uniform4fv(uniforms("checker"), [...phase, 1 / material.checker]);
    }
    for (const { slot, texture, sampler, rows } of material.maps) {
      gl.activeTexture(gl.TEXTURE0 + slot);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.bindSampler(slot, sampler);
      gl.uniform4fv(uniforms(`mapping${slot}`), rows);
    }
  }

  /** @type {(draw: Draw, part: Part, error: number, hidden: bigint, uniforms: import("./programs.js").Uniforms) => void} */
  #drawPart({ batch, corner, distance }, part, error, hidden, uniforms) {
    const [gl, { mesh }] = [this.#gl, part];
    const isFine = (/** @type {{error: number}} */ level) =>
      level.error * part.largestScale * batch.largestScale < error;
    const level = mesh.levels.findLast(isFine) ?? mesh.levels[0];
    gl.uniform4fv(uniforms("turn"), corner.rotation);
    gl.uniform3fv(uniforms("eye"), corner.eye);
    gl.uniformMatrix4fv(uniforms("modelFromMesh"), false, part.modelFromMesh);
    gl.frontFace(batch.isMirrored === part.isMirrored ? gl.CCW : gl.CW);
    gl[part.material.isDoubleSided ? "disable" : "enable"](gl.CULL_FACE);
    gl.bindVertexArray(mesh.vertices);
    gl.bindBuffer(gl.ARRAY_BUFFER, batch.buffer.buffer);

    const [count, skipped] = [batch.ids.length, hidden && distance < 100 ? batch.ids.indexOf(hidden) : -1];
    for (const [from, to] of [
      [0, skipped],
      [skipped + 1, count],
    ]) {
      if (from >= to) continue;
      INSTANCE_ATTRIBUTES.reduce(
        (float, parts, at) => {
          gl.vertexAttribPointer(FIRST_INSTANCE_LOCATION + at, parts, gl.FLOAT, false, 4 * INSTANCE_FLOATS, 4 * float);
          return float + parts;
        },
        (batch.first + from) * INSTANCE_FLOATS,
      );
      gl.drawElementsInstanced(mesh.mode, level.count, gl.UNSIGNED_INT, 4 * level.first, to - from);
    }
  }

  /** @param {Frame} frame */
  #drawLines({ instant, viewpoint }) {
    const floats = instant.tick.packet.records(wire.LINE).flatMap(({ from, to, color, ...line }) => {
      const corner = viewpoint.corner(cellRefOf(line));
      return corner ? [from, to].flatMap((end) => [...fromEye(corner, end), ...color]) : [];
    });
    if (floats.length === 0) return;
    const gl = this.#gl;
    this.#programs.use("line", "");
    gl.bindVertexArray(this.#lineVertices);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#lines);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(floats), gl.STREAM_DRAW);
    gl.drawArrays(gl.LINES, 0, floats.length / 6);
  }
}
