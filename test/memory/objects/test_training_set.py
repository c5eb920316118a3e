import numpy as np
import pytest

from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.steps import run_to_end
from visual_memory_ros.memory.objects.training_set import gather_training_set
from visual_memory_ros.profiles.objects import ObjectSettings


@pytest.mark.parametrize(("views", "copies"), [(1, 24), (4, 24), (12, 18), (40, 14), (150, 24)])
def test_copies_make_up_for_the_views_that_an_object_lacks(views, copies):
    rows, ones, vector = np.arange(views), np.ones(views, np.int64), np.ones(2, np.float32)
    examples = Examples(
        ids=rows + 1,
        vectors=[vector] * views,
        **dict.fromkeys(("lessons", "objects", "classes"), ones),
        fresh=ones > 0,
        counted=ones < 0,
        category_ids=ones[:0],
        category_hints=(),
        memberships=np.zeros((views, 0), np.int8),
        phrases=np.zeros((0, 0), bool),
        jittered=lambda _, count: [vector] * count,
    )
    training = run_to_end(gather_training_set(examples, rows, slice(0, 2), 24, ObjectSettings()))
    assert np.count_nonzero(~training.is_view) == pytest.approx(copies, abs=1)
    assert training.weights.sum() == pytest.approx(views)
