// Builds GPU resources from blobs.

import { add, cross, dot, centreOf, rotate, diagonalOf } from "../math.js";
import { located } from "../scene/spaces.js";
import * as wire from "../wire/records.js";
import { INSTANCE_ATTRIBUTES, InstanceBuffer, batchesOf } from "./batches.js";

/** @template T @typedef {import("../scene/blob_cache.js").Builder<T>} Builder */
/** @typedef {{texture: WebGLTexture}} Texture */
/** @typedef {{vertices: WebGLVertexArrayObject, mode: GLenum, hasNormals: boolean, levels: wire.DetailLevel[]}} Mesh */
/** @typedef {{slot: number, texture: WebGLTexture, sampler: WebGLSampler, rows: number[]}} TextureMap */
/** @typedef {wire.Material & {isUnlit: boolean, isDoubleSided: boolean, maps: TextureMap[], features: string}} Material */
/** @typedef {{mesh: Mesh, material: Material, modelFromMesh: number[], isMirrored: boolean, largestScale: number}} Part */
/** @typedef {{parts: Part[], boundingSphere: (instance: wire.Instance) => {middle: number[], radius: number, largest: number}}} Model */
/** @typedef {{batches: import("./batches.js").Batch[], lights: import("../scene/spaces.js").LocatedLight[], children: Branch[]}} Node */
/** @typedef {ReturnType<typeof branchOf>} Branch */

/** The section of each vertex attribute, by its shader location. The last holds u16, and the others f32. */
const ATTRIBUTES = [wire.POSITION, wire.NORMAL, wire.UV0, wire.UV1, wire.VERTEX_COLOR];
/** The location of an instance's first attribute. */
export const FIRST_INSTANCE_LOCATION = ATTRIBUTES.length;
/** The flags of `Material`. */
const [UNLIT, DOUBLE_SIDED] = [1, 2];
/** The `encoding` of a colour texture. */
const SRGB = 1;

/** Adds the key that identifies a branch across versions of the tree. @param {wire.Child} record */
function branchOf(record) {
  const child = located(record);
  return { ...child, key: `${child.cellRef.key}:${child.room}:${child.level}:${child.part}` };
}

/** Each builder turns one kind of blob into a resource that is ready to draw. */
export class GpuResources {
  #gl;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.moving = new InstanceBuffer(gl, gl.STREAM_DRAW);
    // This is the default for meshes that have no vertex colours.
    gl.vertexAttrib4f(FIRST_INSTANCE_LOCATION - 1, 1, 1, 1, 1);
  }

  /** @type {Builder<Node>} */
  node = (blob, need) => {
    const models = blob.records(wire.LOOK).map(({ model }) => need(model, this.model));
    if (models.includes(undefined)) return undefined;
    const [all, buffer] = [blob.records(wire.INSTANCE), new InstanceBuffer(this.#gl, this.#gl.STATIC_DRAW)];
    const groups = blob
      .records(wire.GROUP)
      .map(located)
      .map((group) => ({ group, instances: all.slice(group.first, group.first + group.count) }));
    const [lights, children] = [blob.records(wire.LIGHT).map(located), blob.records(wire.CHILD).map(branchOf)];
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
    const { bounds } = blob.required(wire.MODEL_INFO);
    const [middle, radius] = [centreOf(bounds), diagonalOf(bounds) / 2];
    return {
      parts: found.flatMap(({ mesh, material, ...rest }) => (mesh && material ? [{ mesh, material, ...rest }] : [])),
      boundingSphere({ offset, rotation, scale }) {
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
      [gl.POINTS, gl.LINES, gl.TRIANGLES][blob.required(wire.MESH_INFO).topology - 1],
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
    const indices = upload(gl.ELEMENT_ARRAY_BUFFER, blob.packed(wire.VERTEX_INDEX));
    const buffers = ATTRIBUTES.map((layout, location) => {
      const isColor = location === FIRST_INSTANCE_LOCATION - 1;
      const [bytes, parts] = [blob.packed(layout), layout.size / (isColor ? 2 : 4)];
      if (bytes.length === 0) return null;
      const buffer = upload(gl.ARRAY_BUFFER, bytes);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, parts, isColor ? gl.UNSIGNED_SHORT : gl.FLOAT, isColor, 0, 0);
      return buffer;
    });
    INSTANCE_ATTRIBUTES.forEach((_, at) => {
      gl.enableVertexAttribArray(FIRST_INSTANCE_LOCATION + at);
      gl.vertexAttribDivisor(FIRST_INSTANCE_LOCATION + at, 1);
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
    const uses = [record.baseColorMap, record.metalRoughMap, record.normalMap, record.occlusionMap, record.emissiveMap];
    const [isUnlit, isDoubleSided] = [UNLIT, DOUBLE_SIDED].map((flag) => (record.flags & flag) !== 0);
    const textures = uses.map((map) => need(map.texture, this.texture));
    if (textures.includes(undefined)) return undefined;
    const maps = uses.flatMap((use, slot) => {
      const [found, [a, b, c, d, e, f]] = [textures[slot], use.uvTransform];
      return found ? [{ ...found, slot, sampler: this.#sampler(use), rows: [a, c, e, use.uvSet, b, d, f, 0] }] : [];
    });
    const flags = {
      MASK: record.alphaMode === 1,
      BLEND: record.alphaMode === 2,
      UNLIT: isUnlit,
      CHECKER: record.checker > 0,
    };
    const features = [
      ...Object.entries(flags).flatMap(([name, isOn]) => (isOn ? [name] : [])),
      ...maps.map(({ slot }) => `MAP_${slot}`),
    ];
    const dispose = () => maps.forEach(({ sampler }) => this.#gl.deleteSampler(sampler));
    return { ...record, isUnlit, isDoubleSided, maps, features: features.join(" "), dispose };
  };

  /** @type {Builder<Texture>} */
  texture = (blob) => {
    const [gl, { width, height, mipCount, encoding }, texels] = [
      this.#gl,
      blob.required(wire.TEXTURE_INFO),
      blob.packed(wire.TEXEL),
    ];
    const sizeOf = (/** @type {number} */ mip) => [width, height].map((side) => Math.max(side >> mip, 1));
    // Mipmaps that exceed the GPU's size limit are skipped.
    const first = Math.max(Math.ceil(Math.log2(Math.max(width, height) / gl.getParameter(gl.MAX_TEXTURE_SIZE))), 0);
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(
      gl.TEXTURE_2D,
      mipCount - first,
      encoding === SRGB ? gl.SRGB8_ALPHA8 : gl.RGBA8,
      sizeOf(first)[0],
      sizeOf(first)[1],
    );
    for (let mip = 0, at = 0; mip < Math.min(mipCount, 14); mip++) {
      const [across, down] = sizeOf(mip);
      if (mip >= first)
        gl.texSubImage2D(gl.TEXTURE_2D, mip - first, 0, 0, across, down, gl.RGBA, gl.UNSIGNED_BYTE, texels, at);
      at += across * down * 4;
    }
    return { texture, dispose: () => gl.deleteTexture(texture) };
  };

  /** @param {wire.Material["baseColorMap"]} use */
  #sampler({ wrap, magFilter, minFilter, mipFilter }) {
    const [gl, sampler] = [this.#gl, this.#gl.createSampler()];
    const minFilters = [
      [gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR],
      [gl.NEAREST_MIPMAP_LINEAR, gl.NEAREST_MIPMAP_NEAREST, gl.NEAREST],
    ];
    [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis, at) => {
      gl.samplerParameteri(sampler, axis, [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT][wrap[at]] ?? gl.REPEAT);
    });
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, magFilter === 1 ? gl.NEAREST : gl.LINEAR);
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, minFilters[minFilter]?.[mipFilter] ?? gl.LINEAR_MIPMAP_LINEAR);
    return sampler;
  }
}
