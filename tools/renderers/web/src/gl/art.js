// Blobs, as the GPU holds them.

import { add, cross, dot, middleOf, rotate, widthOf } from "../math.js";
import * as wire from "../wire/records.js";
import { FIELDS, InstanceBuffer, batchesOf } from "./batches.js";

/** @template T @typedef {import("../scene/library.js").Builder<T>} Builder */
/** @typedef {{texture: WebGLTexture}} Texture */
/** @typedef {{vertices: WebGLVertexArrayObject, mode: GLenum, hasNormals: boolean, levels: ReturnType<typeof wire.DETAIL_LEVEL.read>[]}} Mesh */
/** @typedef {{slot: number, texture: WebGLTexture, sampler: WebGLSampler, rows: number[]}} TextureMap */
/** @typedef {Omit<ReturnType<typeof wire.MATERIAL.read>, "maps"> & {maps: TextureMap[], features: string}} Material */
/** @typedef {{mesh: Mesh, material: Material, modelFromMesh: number[], isMirrored: boolean, largestScale: number}} Part */
/** @typedef {{parts: Part[], ballOf: (instance: wire.Instance) => {middle: number[], radius: number, largest: number}}} Model */
/** @typedef {{batches: import("./batches.js").Batch[], lights: wire.Light[], children: wire.Child[]}} Node */

/** The section and the number of parts of each vertex attribute, by its location. The last is of u16. */
const ATTRIBUTES = [
  [51, 3],
  [52, 3],
  [53, 2],
  [54, 2],
  [55, 4],
];
/** The location of an instance's first attribute. */
export const FIRST_FIELD = ATTRIBUTES.length;
const [INDICES, TEXELS] = [50, 65];

/** Each of its builders makes one kind of blob ready to draw. */
export class Art {
  #gl;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.moving = new InstanceBuffer(gl, gl.STREAM_DRAW);
    // For meshes that have no colours.
    gl.vertexAttrib4f(FIRST_FIELD - 1, 1, 1, 1, 1);
  }

  /** @type {Builder<Node>} */
  node = (blob, need) => {
    const models = blob.records(wire.LOOK).map((model) => need(model, this.model));
    if (models.includes(undefined)) return undefined;
    const [all, buffer] = [blob.records(wire.INSTANCE), new InstanceBuffer(this.#gl, this.#gl.STATIC_DRAW)];
    const groups = blob
      .records(wire.GROUP)
      .map((group) => ({ group, instances: all.slice(group.first, group.first + group.count) }));
    const [lights, children] = [blob.records(wire.LIGHT), blob.records(wire.CHILD)];
    return { batches: batchesOf(groups, models, buffer), lights, children, dispose: () => buffer.dispose() };
  };

  /** @type {Builder<Model>} */
  model = (blob, need) => {
    const found = blob.records(wire.PART).map(({ mesh, material, modelFromMesh }) => {
      const axes = [0, 4, 8].map((at) => modelFromMesh.slice(at, at + 3));
      const isMirrored = dot(cross(axes[0], axes[1]), axes[2]) < 0;
      const largestScale = Math.max(...axes.map((axis) => Math.hypot(...axis)));
      return {
        mesh: need(mesh, this.mesh),
        material: need(material, this.material),
        modelFromMesh,
        isMirrored,
        largestScale,
      };
    });
    if (found.some((part) => part.mesh === undefined || part.material === undefined)) return undefined;
    const bounds = blob.required(wire.MODEL_INFO);
    const [middle, radius] = [middleOf(bounds), widthOf(bounds) / 2];
    return {
      parts: found.flatMap(({ mesh, material, ...rest }) => (mesh && material ? [{ mesh, material, ...rest }] : [])),
      ballOf({ offset, rotation, scale }) {
        const largest = Math.max(Math.abs(scale[0]), Math.abs(scale[1]), Math.abs(scale[2]));
        const scaled = middle.map((part, axis) => part * scale[axis]);
        return { middle: add(offset, rotate(rotation, scaled)), radius: radius * largest, largest };
      },
    };
  };

  /** @type {Builder<Mesh>} */
  mesh = (blob) => {
    const gl = this.#gl;
    const [mode, levels] = [
      [gl.POINTS, gl.LINES, gl.TRIANGLES][blob.required(wire.TOPOLOGY) - 1],
      blob.records(wire.DETAIL_LEVEL),
    ];
    if (mode === undefined || levels.length === 0) throw new Error("it has no topology or no level");
    /** @type {(target: GLenum, bytes: Uint8Array) => WebGLBuffer} */
    const upload = (target, bytes) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, bytes, gl.STATIC_DRAW);
      return buffer;
    };
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    const indices = upload(gl.ELEMENT_ARRAY_BUFFER, blob.packed(INDICES, 4));
    const buffers = ATTRIBUTES.map(([kind, parts], location) => {
      const isColor = location === FIRST_FIELD - 1;
      const bytes = blob.packed(kind, parts * (isColor ? 2 : 4));
      if (bytes.length === 0) return null;
      const buffer = upload(gl.ARRAY_BUFFER, bytes);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, parts, isColor ? gl.UNSIGNED_SHORT : gl.FLOAT, isColor, 0, 0);
      return buffer;
    });
    FIELDS.forEach((_, at) => {
      gl.enableVertexAttribArray(FIRST_FIELD + at);
      gl.vertexAttribDivisor(FIRST_FIELD + at, 1);
    });
    gl.bindVertexArray(null);
    const dispose = () => {
      gl.deleteVertexArray(vertices);
      [indices, ...buffers].forEach((buffer) => gl.deleteBuffer(buffer));
    };
    return { vertices, mode, hasNormals: buffers[1] !== null, levels, dispose };
  };

  /** @type {Builder<Material>} */
  material = (blob, need) => {
    const record = blob.required(wire.MATERIAL);
    const textures = record.maps.map((map) => need(map.texture, this.texture));
    if (textures.includes(undefined)) return undefined;
    const maps = record.maps.flatMap(({ transform: [a, b, c, d, e, f], uvSet, wrap, filters }, slot) => {
      const found = textures[slot];
      return found
        ? [{ ...found, slot, sampler: this.#sampler(wrap, filters), rows: [a, c, e, uvSet, b, d, f, 0] }]
        : [];
    });
    const flags = {
      MASK: record.alphaMode === 1,
      BLEND: record.alphaMode === 2,
      UNLIT: record.isUnlit,
      CHECKER: record.checker > 0,
    };
    const features = [
      ...Object.entries(flags).flatMap(([name, isOn]) => (isOn ? [name] : [])),
      ...maps.map(({ slot }) => `MAP_${slot}`),
    ];
    const dispose = () => maps.forEach(({ sampler }) => this.#gl.deleteSampler(sampler));
    return { ...record, maps, features: features.join(" "), dispose };
  };

  /** @type {Builder<Texture>} */
  texture = (blob) => {
    const [gl, { width, height, mips, isSrgb }, texels] = [
      this.#gl,
      blob.required(wire.TEXTURE_INFO),
      blob.packed(TEXELS, 4),
    ];
    const sizeOf = (/** @type {number} */ mip) => [width, height].map((side) => Math.max(side >> mip, 1));
    // A small GPU starts further down.
    const first = Math.max(Math.ceil(Math.log2(Math.max(width, height) / gl.getParameter(gl.MAX_TEXTURE_SIZE))), 0);
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(
      gl.TEXTURE_2D,
      mips - first,
      isSrgb ? gl.SRGB8_ALPHA8 : gl.RGBA8,
      sizeOf(first)[0],
      sizeOf(first)[1],
    );
    for (let mip = 0, at = 0; mip < Math.min(mips, 14); mip++) {
      const [across, down] = sizeOf(mip);
      if (mip >= first)
        gl.texSubImage2D(gl.TEXTURE_2D, mip - first, 0, 0, across, down, gl.RGBA, gl.UNSIGNED_BYTE, texels, at);
      at += across * down * 4;
    }
    return { texture, dispose: () => gl.deleteTexture(texture) };
  };

  /** @param {number[]} wrap @param {number[]} filters */
  #sampler(wrap, [mag, min, mip]) {
    const [gl, sampler] = [this.#gl, this.#gl.createSampler()];
    const shrinking = [
      [gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR],
      [gl.NEAREST_MIPMAP_LINEAR, gl.NEAREST_MIPMAP_NEAREST, gl.NEAREST],
    ];
    [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis, at) => {
      gl.samplerParameteri(sampler, axis, [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT][wrap[at]] ?? gl.REPEAT);
    });
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, mag === 1 ? gl.NEAREST : gl.LINEAR);
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, shrinking[min]?.[mip] ?? gl.LINEAR_MIPMAP_LINEAR);
    return sampler;
  }
}
