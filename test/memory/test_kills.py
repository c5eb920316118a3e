from benchmarks.kills import kill_repeatedly


def test_every_acknowledged_lesson_survives_a_kill(tmp_path):
    hit = kill_repeatedly(tmp_path, kills=10, seed=1)
    assert hit.total() - hit["left an unfinished commit"] == 10
