"""Checks this package against the `conformance` scene: `python -m farfield.conformance`."""

import argparse
import sys

import numpy as np

from . import Blobs, FarfieldError, MissingBlob, Packet, Reader, place

#: The second point of each probe's model, besides its origin, whose expected position the scene gives.
TIP = (0.1, 0.2, 0.3, 1.0)


def worst_error(packet: Packet, blobs: Blobs) -> float | None:
    """Returns the largest position error of any probe in metres, or None if some haven't loaded yet."""
    frame, errors = place(packet, blobs), []
    for entity, expected in packet.attributes().items():
        if "origin" not in expected:
            continue
        matrices = frame.matrices[frame.ids == entity].astype(np.float64)
        if len(matrices) == 0:
            return None
        if len(matrices) > 1 or (np.linalg.det(matrices[0]) < 0) != expected["mirrored"]:
            raise FarfieldError(f"probe #{entity} is drawn twice, or with the wrong hand")
        drawn = np.array([matrices[0, :3, 3], (matrices[0] @ TIP)[:3]])
        errors.append(np.linalg.norm(drawn - np.array([expected["origin"], expected["tip"]]), axis=1).max())
    return float(np.max(errors)) if errors else None


def check(reader: Reader, tolerance_mm: float) -> None:
    """Reads packets until every case has passed."""
    passed: set[object] = set()
    while packet := reader.wait():
        scene = next((values for values in packet.attributes().values() if "cases" in values), None)
        if scene is None:
            raise FarfieldError("this world is not the conformance scene; start `farfield run conformance --headless`")
        try:
            error = worst_error(packet, reader.blobs)
        except MissingBlob:
            continue
        if error is not None and not error * 1000 <= tolerance_mm:
            raise FarfieldError(f"case {scene['case']} is off by {error * 1000:.6f} mm: {scene['title']}")
        if error is not None and scene["case"] not in passed:
            passed.add(scene["case"])
            print(f"case {scene['case']} passed, within {error * 1000:.4f} mm: {scene['title']}", file=sys.stderr)
        if len(passed) == scene["cases"]:
            print("all cases passed", file=sys.stderr)
            return


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m farfield.conformance", description=__doc__)
    parser.add_argument("--name", help="which running world")
    parser.add_argument("--tolerance", type=float, default=0.1, metavar="MM", help="0.1 by default")
    arguments = parser.parse_args()
    with Reader(arguments.name) as reader:
        try:
            check(reader, arguments.tolerance)
        except FarfieldError as error:
            sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
