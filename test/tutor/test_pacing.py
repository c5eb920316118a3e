from visual_memory_ros.tutor.pacing import LONGEST_WAIT, STEPS_PER_SECOND, RoundPacing
from visual_memory_ros.tutor.showing import SECOND


def steps_by_second(teaching):
    """Ten frames a second, each of them marked as a lesson's or not."""
    pacing = RoundPacing()
    due = [pacing.steps_due(n * SECOND // 10, own) for n, own in enumerate(teaching)]
    return {n / 10: steps // STEPS_PER_SECOND for n, steps in enumerate(due) if steps}


def test_rounds_wait_for_a_pause_in_the_teaching_and_then_catch_up():
    lesson, swap = [True] * 15, [False] * 5
    assert steps_by_second(lesson + swap + lesson + [False] * 26) == {4.4: 4, 5.4: 1}


def test_a_lesson_without_end_does_not_starve_them():
    assert steps_by_second([True] * 450) == {20.0: 20, 40.0: 20}


def test_a_jump_of_the_stamps_brings_a_bounded_number_of_steps():
    pacing = RoundPacing()
    due = [pacing.steps_due(seconds * SECOND, False) for seconds in (10**9, 5, 10**9)]
    assert due == [0, *[STEPS_PER_SECOND * LONGEST_WAIT // SECOND] * 2]
