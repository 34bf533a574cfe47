from itertools import pairwise

import numpy as np
import pytest

from agent.store.sources import winners


@pytest.mark.parametrize("gap", [0, 2, 10])
def test_a_sample_wins_unless_a_better_source_has_a_stretch_around_it(gap):
    def covered(time, own):
        return time in own or any(a < time < b <= a + gap for a, b in pairwise(own))

    random = np.random.default_rng(gap)
    for count in range(80):
        times, order = np.sort(random.integers(0, 100, count)), random.integers(0, 4, count)
        expected = [
            not any(covered(time, times[order == better]) for better in range(rank))
            for time, rank in zip(times, order, strict=True)
        ]
        assert winners(times.astype(float), order.astype(float), gap).tolist() == expected
