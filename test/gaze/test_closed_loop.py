import numpy as np
import pytest

from benchmarks.gaze import pursue


@pytest.mark.parametrize("seed", [0, 1])
def test_a_moving_object_stays_in_the_middle_third_despite_the_delay(seed):
    pursuit = pursue(seed, seconds=8, speed=0.3, delay=0.1)
    pans = [command.positions[0] for command in pursuit.commands]
    assert np.ptp(pans) > 0.8, "the object should roam wider than the middle third"
    assert pursuit.in_middle_third >= 0.95
    assert pursuit.beyond_limits == 0
    assert len(set(pursuit.track_ids) - {0}) == 1
