"""A star cluster under its own gravity. Run it as `python gravity.py [BODIES [STEPS]]`."""

import sys
from pathlib import Path

import numpy as np

import kiln

SOURCE = Path(__file__).with_name("gravity.cu")
BODY = np.dtype([("position", "f8", 3), ("velocity", "f8", 3), ("mass", "f8")], align=True)
TILE = 64
SOFTENING = 0.1


def cluster(count):
    random = np.random.default_rng(1)
    bodies = np.zeros(count, BODY)
    bodies["position"] = random.normal(size=(count, 3))
    bodies["velocity"] = 0.3 * random.normal(size=(count, 3))
    bodies["mass"] = 1 / count
    return bodies


def cover(count):
    return kiln.blocks(-(-count // TILE), TILE)


def energy(bodies):
    position, mass = bodies["position"], bodies["mass"]
    total = 0.5 * mass @ (bodies["velocity"] ** 2).sum(axis=1)
    for i in range(1, len(bodies)):
        squares = ((position[:i] - position[i]) ** 2).sum(axis=1)
        total -= mass[i] * mass[:i] @ (squares + SOFTENING**2) ** -0.5
    return total


def simulate(context, start, steps, dt=0.01):
    """Leapfrog steps. The bodies stay on the device, so the launches do not wait."""
    program, bodies, count = context.program(path=SOURCE), context.array(start), len(start)
    for _ in range(steps):
        program["drift"].launch(cover(count), bodies, count, dt / 2)
        program["kick"].launch(cover(count), bodies, count, SOFTENING, dt)
        program["drift"].launch(cover(count), bodies, count, dt / 2)
    return bodies.numpy()


def main(count=2000, steps=100):
    context, start = kiln.Context(), cluster(count)
    drift = energy(simulate(context, start, steps)) / energy(start) - 1
    print(f"{count} bodies, {steps} steps on {context.device.name}: energy changed by {drift:.1e}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
