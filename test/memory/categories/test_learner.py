import numpy as np

from visual_memory_ros.memory.categories import describe, learner
from visual_memory_ros.memory.categories.snapshot_parts import (
    NETWORK,
    STATISTICS,
    CategoryStatistics,
)


def teach_three(world):
    return [world.teach(*pair) for pair in (("red", "cup"), ("blue", "cup"), ("red", "car"))]


def test_nothing_fresh_means_nothing_to_do(world):
    assert world.learn() == {}
    teach_three(world)
    assert world.learn()
    assert world.learn() == {}


def test_the_same_lessons_give_the_same_snapshot(world):
    twin = type(world)(world.profile)
    for each in (world, twin):
        teach_three(each)
        each.learn()
    np.testing.assert_equal(world.snapshot, twin.snapshot)


def test_a_colour_alone_leaves_the_kinds_untouched(world):
    teach_three(world)
    world.learn()
    world.teach("green", "cup", words=["green"])
    changes = world.learn()
    assert {int(key.rpartition("/")[2]) for key in changes} <= {
        world.id_of(colour) for colour in ("red", "green", "blue")
    }
    assert world.says("green", "car") == {"green", "car"}


def test_a_category_outlives_its_views(world):
    *_, car = teach_three(world)
    world.learn()
    world.drop_views(car)
    world.teach("green", "horse")
    world.learn()
    assert world.says("blue", "car") == {"blue", "car"}
    assert world.says("red", "horse") == {"red", "horse"}


def test_views_are_counted_once_and_stay_counted(world):
    first, *_ = teach_three(world)
    world.learn()
    world.drop_views(first)
    world.teach("green", "cup")
    world.learn()
    assert (
        CategoryStatistics.read(world.snapshot[f"{STATISTICS}{world.id_of('cup')}"]).counts.count
        == 18
    )


def test_a_large_group_rests_while_it_is_right_and_wakes_for_a_mistake(world):
    for _ in range(4):
        teach_three(world)
    world.learn()
    world.teach("blue", "car", views=1)
    assert not any(key.startswith(NETWORK) for key in world.learn())
    world.teach("blue", "van", words=["car"], views=3)
    world.learn()
    assert world.says("red", "van") == {"red", "car"}


def test_a_denial_is_learnt_without_a_rival(world):
    world.teach("red", "cup", words=["red", "cup"])
    world.teach("red", "cup", words=["size:big"])
    world.teach("blue", "cup", words=[], denied=["size:big", "jug"])
    world.learn()
    assert world.says("blue", "cup") == {"cup"}
    assert world.says("red", "cup") == {"red", "cup", "size:big"}


def test_few_features_are_selected(world):
    teach_three(world)
    world.learn()
    summary = describe(world.profile, world.snapshot)
    assert summary.nodes >= 2
    assert all(1 <= count <= 10 for count in summary.features.values())
    assert len(summary.features) == 4


def test_blank_views_do_no_harm(world):
    teach_three(world)
    world.views = {key: (0 * view[0], *view[1:]) for key, view in world.views.items()}
    with np.errstate(all="raise", under="ignore"):
        world.learn()
    assert all(np.isfinite(a).all() for part in world.snapshot.values() for a in part.values())


def test_a_lesson_that_is_only_counted_compares_no_things_to_revise_the_words(world, monkeypatch):
    for _ in range(4):
        teach_three(world)
    world.learn()
    revisions, infer = [], learner.infer_meanings
    monkeypatch.setattr(learner, "infer_meanings", lambda *a: revisions.append(a) or infer(*a))
    world.teach("red", "cup", views=1)
    assert f"{STATISTICS}{world.id_of('cup')}" in world.learn() and not revisions
    world.teach("green", "cup", views=1)
    assert f"{NETWORK}{world.id_of('green')}" in world.learn() and len(revisions) == 1
