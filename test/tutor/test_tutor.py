from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from pictures import ask, view

from visual_memory_ros import VisualMemory
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.labels.lessons import Labels
from visual_memory_ros.pipeline import Pipeline
from visual_memory_ros.tutor.events import Observation
from visual_memory_ros.tutor.showing import BUFFERED_VIEWS, SECOND, OpenLesson, SensoryBuffer
from visual_memory_ros.tutor.tutor import Tutor

FRAME = SECOND // 10


class Robot:
    """Shows objects to a tutor at 10 Hz."""

    def __init__(self, path=None, patience=0.0):
        self.memory = VisualMemory(path)
        self.tutor = Tutor(self.memory.core, patience=patience)
        self.stamp, self.events = 100 * SECOND, []

    def close(self):
        self.memory.close()

    def observation(self, what, track_id, turn=0.0):
        image, mask = view(what, turn)
        extractor = self.memory.extractor
        vector = extractor.extract(image, mask)
        return Observation(self.stamp, track_id, image, mask, vector, extractor.fingerprint)

    def see(self, observation):
        self.stamp += FRAME
        recognition = self.tutor.observe(replace(observation, stamp=self.stamp))
        self.events += [(event.kind, event.answer.name) for event in recognition.events]
        return recognition

    def show(self, what, track_id, frames=3, start=0.0, speed=0.5):
        turns = start + speed * np.arange(frames)
        return [self.see(self.observation(what, track_id, turn)) for turn in turns][-1]

    def glimpse(self, what, track_id, **flaws):
        return self.see(replace(self.observation(what, track_id), **flaws))

    def wait(self, seconds):
        for _ in range(round(seconds * SECOND / FRAME)):
            self.see(Observation(0))


@pytest.fixture
def robot():
    with closing(Robot()) as robot:
        yield robot


def refusal(action, *arguments, **keywords):
    with pytest.raises(RefusalError) as refused:
        action(*arguments, **keywords)
    return refused.value.code


def test_an_object_is_known_from_the_next_frame_on(robot):
    assert robot.show(1, 1).answer.name is None
    robot.tutor.label(Labels("mug"))
    assert robot.show(1, 1, frames=1, start=1.0).answer.name == "mug"


def test_a_late_label_reaches_the_object_that_has_just_left(robot):
    assert refusal(robot.tutor.label, Labels("mug")) == ErrorCode.NO_CAMERA
    robot.show(1, 1)
    robot.wait(1)
    lesson = robot.tutor.label(Labels("mug")).lesson_id
    assert robot.tutor.progress(lesson).ended
    assert ask(robot.memory, 1).name == "mug"
    robot.wait(2)
    assert refusal(robot.tutor.label, Labels("cup")) == ErrorCode.NOTHING_IN_VIEW
    assert robot.tutor.label(Labels("cup"), track_id=1).lesson_id == lesson
    robot.wait(20)
    assert refusal(robot.tutor.label, Labels("cup"), track_id=1) == ErrorCode.STALE_TRACK


def test_a_label_never_spills_onto_the_next_object(robot):
    robot.show(1, 1)
    spoken = robot.stamp
    robot.show(2, 2)
    robot.tutor.label(Labels("mug"), stamp=spoken)
    robot.show(2, 2)
    robot.tutor.label(Labels("box"))
    robot.show(3, 3, frames=6)
    robot.tutor.commit()
    assert [ask(robot.memory, what).name for what in (1, 2, 3)] == ["mug", "box", None]


@pytest.mark.parametrize("offset", [-60, 60])
def test_a_stamp_from_another_clock_is_stale(robot, offset):
    robot.show(1, 1)
    stamp = robot.stamp + offset * SECOND
    assert refusal(robot.tutor.label, Labels("mug"), stamp=stamp) == ErrorCode.STALE_TRACK


def test_nothing_is_in_view_once_frames_stop_or_the_clock_jumps_back(robot):
    robot.show(1, 1, frames=6)
    assert [event.kind for event in robot.tutor.end_showings()] == ["left"]
    assert refusal(robot.tutor.label, Labels("mug")) == ErrorCode.NO_CAMERA
    robot.show(1, 2)
    robot.stamp -= 50 * SECOND
    robot.wait(0.1)
    assert refusal(robot.tutor.label, Labels("mug")) == ErrorCode.NOTHING_IN_VIEW
    robot.show(2, 3)
    assert robot.tutor.label(Labels("box")).labels.name == "box"


def test_labels_add_up_and_correct_each_other(robot):
    robot.show("red cup", 1)
    said = [
        Labels(categories=("blue",)),
        Labels("jug"),
        Labels(categories=("cup",)),
        Labels(categories=("red",), not_categories=("blue",)),
        Labels("my mug"),
    ]
    receipts = []
    for labels in said:
        receipts.append(robot.tutor.label(labels))
        robot.memory.consolidate()
    assert {receipt.lesson_id for receipt in receipts} == {1}
    assert receipts[-1].groups == {"cup": "kind", "red": "colour"}
    answer = robot.show("red cup", 1).answer
    assert (answer.name, answer.categories) == ("my mug", ["red", "cup"])
    assert robot.memory.names == ["my mug"]


def test_not_name_rules_a_wrong_guess_out_for_that_object_only(robot):
    for what, track_id in ((2, 9), (1, 1)):
        robot.show(what, track_id, frames=12)
        robot.tutor.label(Labels("mug"))
    assert robot.show(1, 2, start=0.25, speed=0).answer.name == "mug"
    robot.tutor.label(Labels(not_name="mug"))
    assert robot.show(1, 2, frames=1, start=0.25).answer.name is None
    assert robot.show(1, 3, frames=1, start=3.0).answer.name is None
    assert robot.show(2, 4, frames=1, start=3.0).answer.name == "mug"


def test_a_stop_for_a_lesson_that_is_over_leaves_the_next_one_going(robot):
    lessons = []
    for number in (1, 2):
        robot.show(number, number)
        lessons.append(robot.tutor.label(Labels(str(number))).lesson_id)
    assert refusal(robot.tutor.stop, lessons[0]) == ErrorCode.NO_LESSON
    assert robot.tutor.stop(lessons[1]) == lessons[1]


def test_a_lesson_goes_on_gathering_views_after_a_slip_in_it_is_undone(robot):
    robot.show(1, 1)
    robot.tutor.label(Labels("good cup"))
    robot.tutor.label(Labels("oops"))
    robot.tutor.undo()
    recognition = robot.show(1, 1, start=2.0)
    assert recognition.answer.name == "good cup" and recognition.lesson


@pytest.mark.parametrize(
    ("views", "still_seconds", "enough"),
    [(1, 5, True), (5, 2, False), (6, 1, False), (6, 2, True), (60, 0, True)],
)
def test_an_object_that_was_not_turned_is_given_longer(views, still_seconds, enough):
    lesson = OpenLesson(1, 0, views=views, good_views=100)
    assert lesson.progress(still_seconds * SECOND).enough == enough


def test_a_replay_of_a_lesson_that_was_pointed_out_learns_its_later_views_too(robot):
    robot.show(1, 1, speed=0)
    lesson = robot.tutor.label_chosen(Labels("mug"), lambda: 1).lesson_id
    robot.show(1, 1, frames=5, start=1.0, speed=1.0)
    robot.tutor.commit()
    with VisualMemory() as repeated:
        pipeline = Pipeline(repeated)
        for event in robot.tutor.take_events():
            pipeline.apply(event)
        status = repeated.core.status()
    assert (status.lessons, status.short_term_views) == (1, robot.tutor.progress(lesson).views)
    assert status.short_term_views > 2


def test_a_lesson_gathers_views_until_it_is_stopped(robot):
    robot.show(1, 1, speed=0)
    lesson = robot.tutor.label(Labels("mug")).lesson_id
    robot.show(1, 1, frames=3, start=1.0, speed=1.0)
    robot.tutor.commit()
    progress = robot.tutor.progress(lesson)
    assert (progress.views, progress.new_views, progress.enough) == (4, 3, False)
    revision = robot.memory.core.revision
    robot.show(1, 1, frames=21, speed=0)
    robot.tutor.commit()
    assert robot.memory.core.revision == revision
    assert robot.tutor.stop() == lesson
    robot.show(1, 1, start=4.0)
    robot.tutor.commit()
    assert robot.tutor.progress(lesson).views == 4
    assert refusal(robot.tutor.stop) == ErrorCode.NO_LESSON


@pytest.mark.parametrize(("shown", "names"), [(1, ["cup"]), (2, ["mug", "cup"])])
def test_after_a_stop_a_name_corrects_only_the_same_object(robot, shown, names):
    robot.show(1, 1)
    robot.tutor.label(Labels("mug"))
    robot.tutor.stop()
    robot.show(shown, 1, frames=20, speed=0.05)
    robot.tutor.label(Labels("cup"))
    assert robot.memory.names == names


def test_confirm_takes_the_hypothesis_that_was_heard(robot):
    unknown = robot.show(1, 1).hypothesis_id
    assert refusal(robot.tutor.confirm, unknown) == ErrorCode.BAD_LABEL
    robot.tutor.label(Labels("mug"))
    heard = robot.show(1, 2).hypothesis_id
    robot.show(2, 3)
    assert robot.tutor.confirm(heard).labels == Labels("mug")
    assert ask(robot.memory, 2).name is None
    robot.tutor.forget("mug")
    assert refusal(robot.tutor.confirm, heard) == ErrorCode.STALE_HYPOTHESIS
    assert refusal(robot.tutor.confirm, 999) == ErrorCode.STALE_HYPOTHESIS


def test_an_undone_lesson_gathers_no_more_views(robot):
    robot.show(1, 1)
    robot.tutor.label(Labels("mug"))
    robot.show(1, 1, start=2.0)
    robot.tutor.undo()
    assert robot.show(1, 1).lesson is None
    robot.tutor.commit()
    assert robot.memory.core.status().short_term_views == 0
    assert robot.tutor.label(Labels("cup")).lesson_id == 2
    assert robot.show(1, 1).lesson.lesson_id == 2
    assert [event.action for event in robot.tutor.take_events()] == ["label", "undo", "label"]


def test_a_repeated_request_is_carried_out_once_even_across_a_restart(tmp_path):
    with closing(Robot(tmp_path / "m.db")) as robot:
        for track_id in (1, 2):
            robot.show(track_id, track_id)
            first = robot.tutor.label(Labels("mug"), request_id="a")
        robot.tutor.label(Labels("box"), request_id="b")
        assert [robot.tutor.undo(request_id="c") for _ in range(2)] == [2, 2]
    with closing(Robot(tmp_path / "m.db")) as robot:
        robot.show(3, 1)
        assert robot.tutor.label(Labels("mug"), request_id="a").lesson_id == first.lesson_id == 1
        assert robot.tutor.undo(request_id="c") == 2
        assert robot.memory.core.status().lessons == 1


def test_events_come_once_for_each_steady_answer(robot):
    robot.show(1, 1, frames=10, speed=0.1)
    robot.tutor.label(Labels("mug"))
    robot.show(1, 1, frames=10, speed=0.1)
    robot.wait(0.1)
    robot.show(1, 1)
    robot.wait(1)
    robot.show(2, 2, frames=2)
    robot.wait(1)
    assert robot.events == [("appeared", None), ("changed", "mug"), ("left", "mug")]


def test_a_grey_camera_learns_no_colour_and_says_so(robot):
    for _ in range(3):
        robot.see(replace(robot.observation("white cup", 1), has_colour=False))
    receipt = robot.tutor.label(Labels(categories=("red", "cup")))
    assert "cannot learn colour" in receipt.message
    assert robot.memory.categories == ["cup"]
    assert refusal(robot.tutor.label, Labels(categories=("red",))) == ErrorCode.BAD_LABEL


def test_bad_features_never_reach_the_memory(robot):
    good = robot.observation(1, 1)
    for vector in (good.vector[:-1], good.vector * np.nan, good.vector + 1e9):
        assert refusal(robot.see, replace(good, vector=vector)) == ErrorCode.BAD_IMAGE
    robot.see(replace(good, fingerprint="another model"))
    assert refusal(robot.tutor.label, Labels("mug")) == ErrorCode.NOTHING_IN_VIEW


@pytest.mark.parametrize("flaws", [{"confidence": 0.4}, {"in_doubt": True}])
def test_one_bad_view_among_good_ones_is_not_learnt(robot, flaws):
    robot.show(1, 1, frames=9)
    robot.glimpse(2, 1, **flaws)
    robot.tutor.label(Labels("box"))
    robot.glimpse(3, 1, **flaws)
    robot.show(1, 1, frames=9)
    robot.tutor.commit()
    assert [ask(robot.memory, what).name for what in (1, 2, 3)] == ["box", None, None]


def test_a_sure_view_between_bad_ones_lacks_support(robot):
    robot.show(1, 1)
    robot.tutor.label(Labels("box"))
    for confidence in (0.3, 0.95, 0.95, 0.3):
        assert robot.glimpse(2, 1, confidence=confidence).lesson.good_views == 3
    robot.tutor.commit()
    assert ask(robot.memory, 2).name is None


def test_an_unsure_mask_leaves_the_answer_and_a_doubted_one_answers_for_itself(robot):
    robot.show(1, 1)
    robot.tutor.label(Labels("box"))
    robot.show(1, 1)
    assert robot.glimpse(2, 1, confidence=0.3).answer.name == "box"
    assert robot.glimpse(2, 1, in_doubt=True).answer.name is None


def test_a_label_spoken_while_a_swap_is_in_doubt_goes_to_the_new_object():
    with closing(Robot(patience=60)) as robot, ThreadPoolExecutor() as threads:
        robot.show(1, 1)
        robot.glimpse(2, 1, in_doubt=True)
        labelled = threads.submit(robot.tutor.label, Labels("box"), stamp=robot.stamp)
        robot.glimpse(2, 1, in_doubt=True)
        robot.show(2, 2)
        assert labelled.result().labels.name == "box"
        assert [ask(robot.memory, what).name for what in (1, 2)] == [None, "box"]


def test_confirming_the_first_frames_answer_waits_for_a_good_view():
    with closing(Robot(patience=60)) as robot, ThreadPoolExecutor() as threads:
        robot.show(1, 1)
        robot.tutor.label(Labels("box"))
        confirmed = threads.submit(robot.tutor.confirm, robot.show(1, 2, frames=1).hypothesis_id)
        robot.show(1, 2)
        assert confirmed.result().labels.name == "box"


def test_a_lesson_goes_on_after_its_object_was_covered(robot):
    robot.show(1, 1)
    lesson = robot.tutor.label(Labels("box")).lesson_id
    for _ in range(8):
        robot.see(Observation(0, hidden_track_id=1))
    assert robot.show(1, 1).lesson.lesson_id == lesson


def test_too_few_good_views_are_said_and_none_are_refused(robot):
    for _ in range(5):
        robot.glimpse(1, 1, confidence=0.3)
    assert refusal(robot.tutor.label, Labels("box")) == ErrorCode.POOR_VIEW
    robot.show(1, 1)
    receipt = robot.tutor.label(Labels("box"))
    assert receipt.too_few_views
    assert "too few good views (3)" in receipt.message
    assert robot.show(1, 1).lesson.too_few_views
    assert not robot.show(1, 1).lesson.too_few_views
    robot.show(2, 2)
    assert not robot.tutor.label(Labels("cup")).too_few_views
    robot.show(3, 3)
    robot.wait(1)
    assert robot.tutor.label(Labels("jug")).too_few_views


def test_the_sensory_buffer_spans_a_long_showing():
    buffer = SensoryBuffer()
    for stamp in range(1000):
        buffer.add(Observation(stamp))
    stamps = [seen.stamp for seen in buffer.views()]
    assert (stamps[0], stamps[-1]) == (0, 999)
    assert len(stamps) <= BUFFERED_VIEWS + 1
    assert max(np.diff(stamps)) < 2 * 1000 / BUFFERED_VIEWS
