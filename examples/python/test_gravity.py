"""Tests of gravity.cu. `pytest` runs each on the CPU, on `check`, and on every GPU."""

import numpy as np
import pytest
from gravity import SOFTENING, SOURCE, cluster, cover, energy, simulate


@pytest.mark.parametrize("count", [1, 64, 150])
def test_a_kick_follows_newton_s_law(kiln_context, count):
    bodies = cluster(count)
    apart = bodies["position"] - bodies["position"][:, None]
    weights = bodies["mass"] * ((apart**2).sum(axis=2) + SOFTENING**2) ** -1.5
    expected = bodies["velocity"] + 0.5 * (weights[..., None] * apart).sum(axis=1)
    kiln_context.program(path=SOURCE)["kick"].launch(cover(count), bodies, count, SOFTENING, 0.5)
    np.testing.assert_allclose(bodies["velocity"], expected, atol=1e-12)


def test_the_energy_is_conserved(kiln_context):
    start = cluster(100)
    assert energy(simulate(kiln_context, start, 10)) == pytest.approx(energy(start), rel=1e-5)
