import pytest

from visual_memory_ros.memory.categories import CategoryTrack


@pytest.mark.parametrize("learnt", [False, True])
def test_one_object_makes_no_stranger_a_member(world, learnt):
    world.teach("red", "cup")
    if learnt:
        world.learn()
    assert world.says("red", "cup") == {"red", "cup"}
    assert world.says("red", "car") == {"red"}
    assert world.says("green", "car") == set()


def test_fresh_lessons_join_learnt_ones_at_once(world):
    world.teach("red", "cup")
    world.teach("blue", "car")
    world.learn()
    world.teach("green", "horse")
    assert world.says("green", "cup") == {"green", "cup"}
    assert world.says("red", "horse") == {"red", "horse"}


def test_a_track_outvotes_an_odd_view(world):
    world.teach("red", "cup")
    world.teach("blue", "car")
    world.learn()
    recognizer, track = world.recognizer(), CategoryTrack()
    for colour in ("red", "red", "red", "blue"):
        scores = recognizer.observe(world.see(colour, "cup"), track)
    assert (scores >= 0.5).tolist() == [True, True, False, False]


def test_a_track_follows_a_new_lesson_at_once(world):
    world.teach("red", "cup")
    track = CategoryTrack()
    for _ in range(5):
        assert world.present(world.see("blue", "car"), track) == set()
    world.teach("blue", "car")
    assert world.present(world.see("blue", "car"), track) == {"blue", "car"}


def test_doubt_never_gives_two_of_a_group(world):
    world.teach("red", "cup")
    world.teach("blue", "car")
    world.learn()
    present = world.present((world.see("red", "cup") + world.see("blue", "car")) / 2)
    assert len(present & {"red", "blue"}) == len(present & {"cup", "car"}) == 1


def test_without_categories_there_are_no_scores(world):
    assert len(world.recognizer().observe(world.see("red", "cup"), CategoryTrack())) == 0
