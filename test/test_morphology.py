import numpy as np

from visual_memory_ros.morphology import connected_to, coordinates, fill_holes, main_parts, overlap


def drawn(*rows):
    return np.array([[mark == "#" for mark in row] for row in rows])


RING_AND_SPECK = drawn("###..", "#.#.#", "###..")
RING = drawn("###..", "#.#..", "###..")


def test_holes_are_filled_but_not_bays():
    assert np.array_equal(fill_holes(RING), drawn("###..", "###..", "###.."))
    assert np.array_equal(fill_holes(RING[1:]), RING[1:])


def test_parts_are_kept_by_size_or_by_seed():
    assert np.array_equal(main_parts(RING_AND_SPECK, 0.2), RING)
    assert np.array_equal(main_parts(RING_AND_SPECK, 0.1), RING_AND_SPECK)
    assert np.array_equal(connected_to(RING_AND_SPECK, drawn("#...#", ".....", ".....")), RING)


def test_coordinates_and_overlap():
    assert np.array_equal(coordinates(RING_AND_SPECK), np.nonzero(RING_AND_SPECK))
    assert overlap(RING, RING_AND_SPECK) == 8 / 9
