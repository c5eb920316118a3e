from pathlib import Path

from visual_memory_ros.evaluation.open_ended import PATIENCE, Pupil, Teacher


def examine(knows, names=5, photos_each=8):
    """Runs the teacher on a pupil who is right whenever `knows(name, taught photos)`."""
    photos = {
        f"n{number}": [Path(f"n{number}", str(row)) for row in range(photos_each)]
        for number in range(names)
    }
    taught = []

    def best_name(photo):
        assert photo not in taught
        return photo.parent.name if knows(photo.parent.name, taught) else None

    pupil = Pupil(lambda _name, paths: taught.extend(paths), lambda: None, best_name)
    return Teacher(photos, pupil, seed=0).run(), taught


def test_a_perfect_pupil_is_asked_one_round_for_each_name():
    results, taught = examine(lambda *_: True)
    assert (results["names_learnt"], results["questions"], results["corrections"]) == (5, 15, 0)
    assert len(taught) == 15


def test_each_mistake_is_corrected_with_its_photo():
    results, taught = examine(lambda name, taught: sum(p.parent.name == name for p in taught) > 3)
    assert (results["names_learnt"], results["corrections"], len(taught)) == (5, 5, 20)


def test_the_teacher_gives_up_on_a_pupil_who_stops_learning():
    results, _ = examine(lambda name, taught: name in {p.parent.name for p in taught[:3]})
    assert results["names_learnt"] == 1
    assert results["questions"] == 1 + PATIENCE
