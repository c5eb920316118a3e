import numpy as np

from visual_memory_ros.segregation.glvq import Glvq

EVERYWHERE = np.ones((40, 40), np.bool_)


def agreement(model, maps, inside):
    return np.mean((model.margins(maps, EVERYWHERE) > 0) == inside)


def test_relevances_find_a_faint_direction_among_loud_noise():
    maps = np.random.default_rng(0).random((5, 40, 40), np.float32)
    inside = np.indices((40, 40))[0] < 20
    maps[1] = maps[0] + 0.15 * inside
    model = Glvq(2)
    model.fit(maps, inside, ~inside, 6000)
    assert agreement(model, maps, inside) > 0.97


def test_a_carried_model_takes_up_a_new_colour():
    maps = 0.05 * np.random.default_rng(0).random((5, 40, 40), np.float32)
    inside = np.indices((40, 40))[0] < 20
    maps[0] += inside
    model = Glvq(8)
    model.fit(maps, inside, ~inside, 2000)
    maps[0, :10] -= 2
    assert agreement(model, maps, inside) < 0.8
    for _ in range(2):
        model.fit(maps, inside, ~inside, 1000)
    assert agreement(model, maps, inside) > 0.99
