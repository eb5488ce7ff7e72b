// Finding the moving entity under the pointer.

import { ZERO, add, cross, dot, length, scale, unit } from "../math.js";
import * as wire from "../wire/records.js";
import { fromEye } from "./viewpoint.js";

/** Radians by which a click may miss. */
const SLACK = 0.01;

/**
 * The one whose middle looks nearest the point, so that a crate wins over the ship that it is in.
 * @param {import("./gather.js").Frame} frame
 * @param {number[]} point On the screen, from -1 to 1 across and up.
 * @param {(id: string) => import("../gl/art.js").Model | null | undefined} modelOf
 */
export function pick({ moment, viewpoint }, point, modelOf) {
  const { axes, spread } = viewpoint;
  const ray = unit(add(axes[2], add(scale(axes[0], point[0] * spread[0]), scale(axes[1], point[1] * spread[1]))), ZERO);
  const models = moment.tick.packet.records(wire.LOOK).map(modelOf);
  const hits = moment.tick.groups.flatMap((group) =>
    moment.tick.instancesOf(group).flatMap((instance) => {
      const [corner, ball] = [
        viewpoint.corner(group.site),
        models[instance.look]?.ballOf(moment.pose(instance, group)),
      ];
      if (!corner || !ball || !instance.id) return [];
      const middle = fromEye(corner, ball.middle);
      const [along, aside] = [dot(middle, ray), length(cross(middle, ray))];
      const isHit = along > ball.radius && aside < ball.radius + SLACK * along;
      return isHit ? [{ id: instance.id, distance: Math.min(along, 10 * ball.radius), angle: aside / along }] : [];
    }),
  );
  return hits.sort((one, other) => one.angle - other.angle).at(0);
}
