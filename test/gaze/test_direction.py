import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from visual_memory_ros.gaze.direction import DirectionEstimate, centring_angles


def test_centring_angles_agree_with_rep_103_rotations():
    rng = np.random.default_rng(0)
    for head, bearing in rng.uniform(-0.6, 0.6, (50, 2, 2)):
        ray = np.array([1, *-np.tan(bearing)])
        in_base = Rotation.from_euler("ZY", head).apply(ray / np.linalg.norm(ray))
        axis = Rotation.from_euler("ZY", centring_angles(head, bearing)).apply([1, 0, 0])
        assert axis == pytest.approx(in_base)


def test_a_late_image_is_joined_with_the_joints_at_its_stamp():
    estimate = DirectionEstimate()
    estimate.add_joints(1.0, np.array([0.0, 0.0]))
    estimate.add_joints(1.2, np.array([0.4, 0.0]))
    estimate.add_sighting(1.05, (-0.3, 0.0))
    assert estimate.predict(0.05) == pytest.approx([0.4, 0.0])


def test_an_image_waits_for_joint_states_that_come_after_it():
    estimate = DirectionEstimate()
    estimate.add_joints(1.0, np.zeros(2))
    estimate.add_sighting(1.05, (0.1, 0.0))
    assert estimate.predict(0.0) is None
    estimate.add_joints(1.1, np.zeros(2))
    assert estimate.predict(0.0) == pytest.approx([-0.1, 0.0])


def test_a_steady_motion_is_carried_on_to_the_present():
    estimate = DirectionEstimate()
    estimate.add_joints(0.0, np.zeros(2))
    estimate.add_joints(1.1, np.zeros(2))
    for stamp in (0.8, 0.9, 1.0):
        estimate.add_sighting(stamp, (-0.5 * stamp, 0.0))
    assert estimate.predict(0.1) == pytest.approx([0.6, 0.0])
