// Groups instances into batches, each of which is one instanced draw call per part.

/** @typedef {import("../scene/spaces.js").LocatedGroup} LocatedGroup */
/** @typedef {import("../wire/records.js").Instance} Instance */
/** @typedef {import("./gpu_resources.js").Model} Model */

/**
 * @typedef {object} Batch
 * @property {Model} model
 * @property {LocatedGroup} group
 * @property {boolean} isMirrored
 * @property {number} largestScale
 * @property {import("../math.js").Box} bounds Relative to the corner of the group's cell.
 * @property {InstanceBuffer} buffer
 * @property {number} first The index of its first instance in the buffer.
 * @property {bigint[]} ids
 */

/** The number of floats in each attribute of an instance: its offset, rotation, scale and colour. */
export const INSTANCE_ATTRIBUTES = [3, 4, 3, 4];
export const INSTANCE_FLOATS = 14;

export class InstanceBuffer {
  floats = new Float32Array();
  #gl;
  #usage;

  /** @param {WebGL2RenderingContext} gl @param {GLenum} usage */
  constructor(gl, usage) {
    this.#gl = gl;
    this.#usage = usage;
    this.buffer = gl.createBuffer();
  }

  /** @param {Instance[]} instances */
  fill(instances) {
    this.floats = new Float32Array(instances.length * INSTANCE_FLOATS);
    instances.forEach(({ offset, rotation, scale, color }, at) => {
      this.floats.set([...offset, ...rotation, ...scale, ...color.map((part) => part / 65535)], at * INSTANCE_FLOATS);
    });
    this.#gl.bindBuffer(this.#gl.ARRAY_BUFFER, this.buffer);
    this.#gl.bufferData(this.#gl.ARRAY_BUFFER, this.floats, this.#usage);
  }

  dispose() {
    this.#gl.deleteBuffer(this.buffer);
  }
}

/**
 * Fills `buffer` and returns the batches. `models` has each look's model, and an instance without one is skipped.
 * @type {(groups: {group: LocatedGroup, instances: Instance[]}[], models: (Model | null | undefined)[], buffer: InstanceBuffer) => Batch[]}
 */
export function batchesOf(groups, models, buffer) {
  /** @type {Instance[]} */
  const sorted = [];
  const batches = groups.flatMap(({ group, instances }) => {
    /** @type {Map<number, Instance[]>} */
    const runs = new Map();
    for (const instance of instances) {
      const key = 2 * instance.look + Number(instance.scale[0] * instance.scale[1] * instance.scale[2] < 0);
      runs.get(key)?.push(instance) ?? runs.set(key, [instance]);
    }
    return [...runs].flatMap(([key, run]) => {
      const [model, first] = [models[run[0].look], sorted.length];
      if (!model) return [];
      run.forEach((instance) => sorted.push(instance));
      const ids = run.map((instance) => instance.id);
      return [{ model, group, isMirrored: key % 2 === 1, ...measure(run, model), buffer, first, ids }];
    });
  });
  buffer.fill(sorted);
  return batches;
}

/** @param {Instance[]} instances @param {Model} model */
function measure(instances, model) {
  const bounds = { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
  let largestScale = 0;
  for (const instance of instances) {
    const { middle, radius, largest } = model.boundingSphere(instance);
    largestScale = Math.max(largestScale, largest);
    for (let axis = 0; axis < 3; axis++) {
      bounds.min[axis] = Math.min(bounds.min[axis], middle[axis] - radius);
      bounds.max[axis] = Math.max(bounds.max[axis], middle[axis] + radius);
    }
  }
  return { bounds, largestScale };
}
