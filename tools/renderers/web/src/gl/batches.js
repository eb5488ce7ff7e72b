// Instances, sorted into runs that one call can draw.

/** @typedef {import("../wire/records.js").Group} Group */
/** @typedef {import("../wire/records.js").Instance} Instance */
/** @typedef {import("./art.js").Model} Model */

/**
 * @typedef {object} Batch
 * @property {Model} model
 * @property {Group} group
 * @property {boolean} isMirrored
 * @property {number} largestScale
 * @property {import("../math.js").Box} bounds From the group's corner.
 * @property {InstanceBuffer} buffer
 * @property {number} first Its first instance in the buffer.
 * @property {bigint[]} ids
 */

/** The floats of an instance: its offset, rotation, scale and colour. */
export const FIELDS = [3, 4, 3, 4];
export const FLOATS = 14;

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
    this.floats = new Float32Array(instances.length * FLOATS);
    instances.forEach(({ offset, rotation, scale, color }, at) => {
      this.floats.set([...offset, ...rotation, ...scale, ...color], at * FLOATS);
    });
    this.#gl.bindBuffer(this.#gl.ARRAY_BUFFER, this.buffer);
    this.#gl.bufferData(this.#gl.ARRAY_BUFFER, this.floats, this.#usage);
  }

  dispose() {
    this.#gl.deleteBuffer(this.buffer);
  }
}

/**
 * Fills `buffer`. `models` has the model of each look, and an instance without one is left out.
 * @type {(groups: {group: Group, instances: Instance[]}[], models: (Model | null | undefined)[], buffer: InstanceBuffer) => Batch[]}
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
    const { middle, radius, largest } = model.ballOf(instance);
    largestScale = Math.max(largestScale, largest);
    for (let axis = 0; axis < 3; axis++) {
      bounds.min[axis] = Math.min(bounds.min[axis], middle[axis] - radius);
      bounds.max[axis] = Math.max(bounds.max[axis], middle[axis] + radius);
    }
  }
  return { bounds, largestScale };
}
