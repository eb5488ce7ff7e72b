// Picking: finds the moving entity under the pointer.

import { ZERO, add, cross, dot, length, scale, normalize } from "../math.js";
import * as wire from "../wire/records.js";
import { fromEye } from "./viewpoint.js";

/** Radians by which a click may miss. */
const TOLERANCE = 0.01;

/**
 * Returns the hit whose centre is nearest the point on screen, so that a crate wins over the ship that it is in.
 * @param {import("./draw_list.js").Frame} frame
 * @param {number[]} point On the screen, from -1 to 1 across and up.
 * @param {(id: string) => import("../gl/gpu_resources.js").Model | null | undefined} modelOf
 */
export function pick({ instant, viewpoint }, point, modelOf) {
  const { axes, tanHalfFov } = viewpoint;
  const ray = normalize(
    add(axes[2], add(scale(axes[0], point[0] * tanHalfFov[0]), scale(axes[1], point[1] * tanHalfFov[1]))),
    ZERO,
  );
  const models = instant.tick.packet.records(wire.LOOK).map((look) => modelOf(look.model));
  const hits = instant.tick.groups.flatMap((group) =>
    instant.tick.instancesOf(group).flatMap((instance) => {
      const [corner, sphere] = [
        viewpoint.corner(group.cellRef),
        models[instance.look]?.boundingSphere(instant.pose(instance, group)),
      ];
      if (!corner || !sphere || !instance.id) return [];
      const middle = fromEye(corner, sphere.middle);
      const [along, aside] = [dot(middle, ray), length(cross(middle, ray))];
      const isHit = along > sphere.radius && aside < sphere.radius + TOLERANCE * along;
      return isHit ? [{ id: instance.id, distance: Math.min(along, 10 * sphere.radius), angle: aside / along }] : [];
    }),
  );
  return hits.sort((one, other) => one.angle - other.angle).at(0);
}
