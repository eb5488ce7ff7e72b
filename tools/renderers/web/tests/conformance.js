// The viewer's check against the `conformance` scene. A test runs this file in the page, and calls its value with the viewer.

/** @param {import("../src/viewer.js").Viewer} viewer */
async (viewer) => {
  const { add, cross, dot, length, rotate, subtract } = /** @type {typeof import("../src/math.js")} */ (
    await import(new URL("src/math.js", location.href).href)
  );
  const { Fields } = /** @type {typeof import("../src/wire/container.js")} */ (
    await import(new URL("src/wire/container.js", location.href).href)
  );
  const { ATTRIBUTE } = /** @type {typeof import("../src/wire/records.js")} */ (
    await import(new URL("src/wire/records.js", location.href).href)
  );
  const TOLERANCE = 1e-4;
  const POINTS = { origin: [0, 0, 0], tip: [0.1, 0.2, 0.3] };
  /** @param {import("../src/wire/records.js").Attribute} attribute */
  const decode = ({ id, name, value }) => {
    const fields = new Fields(value);
    return { id, name, number: Number(fields.u64(0)), vector: fields.f64s(0, 3) };
  };
  /** @param {number[]} values */
  const narrow = (values) => values.map(Math.fround);

  /** `passed` has, for each case, the most probes drawn in one frame that drew all of its packet's probes. */
  const report = { passed: /** @type {Record<number, number>} */ ({}), faults: /** @type {string[]} */ ([]), worst: 0 };
  viewer.addEventListener("frame", () => {
    const { instant, viewpoint, draws } = /** @type {import("../src/scene/draw_list.js").Frame} */ (viewer.scene.frame);
    const attributes = instant.tick.packet.records(ATTRIBUTE).map(decode);
    const number = attributes.find(({ name }) => name === "case")?.number;
    const probes = attributes.filter(({ name }) => name === "origin").map(({ id }) => id);
    // The expected positions are relative to the corner of the camera's cell.
    const camera = instant.tick.camera(0n);
    if (number === undefined || !camera) return;
    const eye = viewpoint.spaces.between({ cell: camera.cell, offset: [0, 0, 0] }, viewpoint.eye);

    const drawn = probes.filter((id) => {
      /** @param {string} name */
      const answer = (name) => attributes.find((one) => one.id === id && one.name === name);
      const found = draws.flatMap((draw) => draw.batch.ids.flatMap((own, at) => (own === id ? [{ draw, at }] : [])));
      if (found.length > 1) report.faults.push(`case ${number}: #${id} is drawn ${found.length} times`);
      for (const { draw, at } of found) {
        // This repeats the vertex shader's arithmetic on the floats that were uploaded.
        const floats = [...draw.batch.buffer.floats.subarray((draw.batch.first + at) * 14)].slice(0, 10);
        const [offset, rotation, scale] = [floats.slice(0, 3), floats.slice(3, 7), floats.slice(7)];
        /** @param {number[]} point */
        const place = (point) => {
          const inCell = add(
            narrow(subtract(offset, narrow(draw.corner.eye))),
            rotate(
              rotation,
              point.map((part, axis) => part * scale[axis]),
            ),
          );
          return add(narrow(rotate(narrow(draw.corner.rotation), narrow(inCell))), eye);
        };
        for (const [name, point] of Object.entries(POINTS)) {
          const error = length(subtract(place(point), answer(name)?.vector ?? [NaN, NaN, NaN]));
          report.worst = Math.max(report.worst, error);
          if (!(error <= TOLERANCE)) report.faults.push(`case ${number}: the ${name} of #${id} is ${error} m out`);
        }
        const [x, y, z] = [
          [1, 0, 0],
          [0, 1, 0],
          [0, 0, 1],
        ].map((axis) => subtract(place(axis), place(POINTS.origin)));
        const windings = [dot(cross(x, y), z) < 0, draw.batch.isMirrored];
        if (windings.some((isMirrored) => isMirrored !== Boolean(answer("mirrored")?.number))) {
          report.faults.push(`case ${number}: #${id} is wound the wrong way`);
        }
      }
      return found.length > 0;
    });
    if (drawn.length === probes.length) report.passed[number] = Math.max(report.passed[number] ?? 0, drawn.length);
  });
  return report;
};
