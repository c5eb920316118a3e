import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from rosbags.typesys import get_types_from_msg

from benchmarks.cameras import rewrite
from benchmarks.messages import STORE, garbled_png, header, message, write_bag
from visual_memory_ros import VisualMemory
from visual_memory_ros.camera.bag import Bag
from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.cli.main import main
from visual_memory_ros.replay.teaching import EVENT_TYPE
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.recording.recorder import record
from visual_memory_ros.simulation.recording.scenarios import Staging, Step
from visual_memory_ros.simulation.room import furnished_room
from visual_memory_ros.simulation.simulator import Simulator
from visual_memory_ros.simulation.things import coloured_solid

MARKUP = "<script>alert(1)</script> & 'co'"
FRAMES = 84


def replay(bag, out, *options, status=0):
    arguments = ["replay", bag, "--out", out, "--profile", "paper", *options]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def lines(out):
    return [json.loads(line) for line in (out / "frames.jsonl").read_text().splitlines()]


def summary(out):
    return json.loads((out / "summary.json").read_text())


def entries(bag):
    with Bag(bag) as opened:
        return list(opened.messages(opened.types))


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Two things are taught, and then shown again as they were."""
    staging, rng = Staging([furnished_room(1)], "bare"), np.random.default_rng(1)
    things = {MARKUP: ("red", "box"), "ball": ("blue", "ball")}
    showings = {
        n: staging.showing("teach", coloured_solid(*t, 0), 0, 1, rng) for n, t in things.items()
    }
    steps = [Step(a, showings[n], n, things[n]) for a in ("teach", "test") for n in things]
    folder = tmp_path_factory.mktemp("recording")
    assert record(steps, Simulator(Head.ideal(), 1), folder) == FRAMES
    return folder


@pytest.fixture(scope="module")
def opening(recording, tmp_path_factory):
    """A bag of the first 12 frames."""
    return write_bag(tmp_path_factory.mktemp("opening") / "bag", entries(recording / "bag")[:48])


@pytest.fixture(scope="module")
def taught(recording, tmp_path_factory):
    out = tmp_path_factory.mktemp("taught")
    options = "--labels", recording / "labels.csv", "--save-memory", out / "memory.db", "--masks"
    replay(recording / "bag", out, *options, "--fail-below", 80)
    return out


def test_each_frame_gets_a_line_and_a_mask(recording, taught):
    frames = lines(taught)
    assert [line["t"] for line in frames] == pytest.approx(np.arange(FRAMES) / 15, abs=1e-5)
    nothing = {"roi": None, "name": None, "best_name": None, "score": 0, "categories": []}
    assert frames[0] == {"t": 0, "track_id": 0, **nothing}
    assert (frames[-1]["name"], frames[-1]["categories"]) == ("ball", ["blue", "ball"])
    files = sorted((taught / "masks").iterdir())
    assert [file.name for file in files] == [f"{n:06d}.png" for n in range(FRAMES)]
    mask, truth = (cv2.imread(str(f / "masks/000080.png"), 0) > 0 for f in (taught, recording))
    assert (mask & truth).sum() / (mask | truth).sum() > 0.7
    x, y, width, height = frames[80]["roi"]
    assert mask[y : y + height, x : x + width].sum() == mask.sum()


def test_the_summary_agrees_with_the_lines(taught):
    frames, results = lines(taught), summary(taught)
    right = [
        frame["best_name"] == showing["name"]
        for showing in results["showings"]
        for frame in frames
        if showing["start"] <= frame["t"] <= showing["end"]
    ]
    assert results["test_frames"] == len(right) == 24
    assert results["error"]["best_name"]["by_frame"] == round(100 - 100 * np.mean(right), 2)
    assert results["categories"].keys() == {"red", "blue", "box", "ball"}
    assert results["forgetting"]["taught_views"] > 0
    assert results["milliseconds"]["attention"]["mean"] > 0


def test_the_report_loads_nothing_and_shows_labels_as_text(taught):
    page = (taught / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert page.count('src="') == page.count('src="data:image/jpeg') == 2
    words = list(ElementTree.parse(taught / "learning.svg").getroot().itertext())
    assert "ball, blue ball" in words


def test_test_rows_never_reach_the_learner_and_every_run_is_the_same(recording, taught, tmp_path):
    rows = (recording / "labels.csv").read_text().splitlines()
    rows[-1] = rows[-1].replace("ball,blue", "stranger,red")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    options = "--labels", tmp_path / "labels.csv", "--fail-below", 0.9
    assert "below 90%" in replay(recording / "bag", tmp_path, *options, status=1)
    assert lines(tmp_path) == lines(taught)
    assert summary(tmp_path)["strangers_named"]["frames"] == 12


def test_a_memory_is_used_and_never_changed(opening, taught, tmp_path):
    before = (taught / "memory.db").read_bytes()
    (tmp_path / "labels.csv").write_text("start,end,action,name\n0.6,0.75,teach,late\n")
    options = "--labels", tmp_path / "labels.csv", "--save-memory", tmp_path / "more.db"
    replay(opening, tmp_path, "--memory", taught / "memory.db", *options)
    assert lines(tmp_path)[8]["best_name"] == MARKUP
    assert (taught / "memory.db").read_bytes() == before
    with VisualMemory(tmp_path / "more.db") as memory:
        assert memory.names == [MARKUP, "ball", "late"]


def test_with_no_labels_a_file_to_fill_in_is_written_and_then_left_alone(
    recording, opening, tmp_path
):
    replay(recording / "bag", tmp_path)
    with (tmp_path / "labels.csv").open() as ours, (recording / "labels.csv").open() as true:
        for row, truth in zip(csv.DictReader(ours), csv.DictReader(true), strict=True):
            assert float(truth["start"]) < float(row["start"]) < float(truth["start"]) + 0.2
            assert float(row["end"]) == pytest.approx(float(truth["end"]), abs=0.2)
    assert len(list((tmp_path / "thumbnails").iterdir())) == 4
    filled = (tmp_path / "labels.csv").read_text().replace(",,", ",mug,")
    (tmp_path / "labels.csv").write_text(filled)
    assert "labels-2.csv" in replay(opening, tmp_path)
    assert "labels-2.csv" in replay(opening, tmp_path)
    assert (tmp_path / "labels.csv").read_text() == filled


def test_recorded_label_events_repeat_the_lessons_with_no_ros(recording, tmp_path):
    definition = (Path(__file__).parents[3] / "msg" / "LabelEvent.msg").read_text()
    STORE.register(get_types_from_msg(definition, EVENT_TYPE))
    images = entries(recording / "bag")

    def event(frame, action, **fields):
        stamp = images[4 * frame][1]
        blank = dict.fromkeys(("name", "not_name", "label", "new_label"), "")
        blank |= {"categories": [], "not_categories": [], "view": np.zeros(0, np.uint8)}
        blank |= {"track_id": 10**12, "lesson_id": 40 + frame, "merge": False}
        blank.update(utterance_id=0, view_id=0)
        said = message(EVENT_TYPE, header=header(stamp), action=action, **(blank | fields))
        return "/visual_memory/label_events", stamp + 90_000_000, said

    events = [
        event(12, "label", name="box"),
        event(20, "stop"),
        event(35, "label", name="mistake"),
        event(38, "undo", lesson_id=75),
        event(52, "rename", label="box", new_label="crate"),
        event(60, "import"),
    ]
    bag = write_bag(tmp_path / "bag", sorted(images[:268] + events, key=lambda entry: entry[1]))
    without_ros = (
        "import sys; sys.modules.update(dict.fromkeys(['rclpy', 'visual_memory_ros.msg']));"
        "import visual_memory_ros.__main__"
    )
    arguments = ["replay", bag, "--out", tmp_path, "--profile", "paper"]
    subprocess.run([sys.executable, "-c", without_ros, *arguments], check=True)
    assert summary(tmp_path)["memory"]["names"] == ["crate"]
    assert lines(tmp_path)[64]["name"] == "crate"
    assert "'import'" in summary(tmp_path)["warnings"][0]
    assert not (tmp_path / "labels.csv").exists()


@pytest.mark.parametrize("form", ["rgbd", "bayer", "5-ms-apart", "twice-the-size"])
def test_another_camera_gives_the_same_region(opening, taught, tmp_path, form):
    replay(rewrite(opening, form, tmp_path / "bag"), tmp_path)
    scale = 2 if form == "twice-the-size" else 1
    assert np.divide(lines(tmp_path)[11]["roi"], scale) == pytest.approx(
        lines(taught)[11]["roi"], abs=25
    )


def test_an_image_with_no_partner_gets_a_line_that_says_so(opening, tmp_path):
    kept = [entry for number, entry in enumerate(entries(opening)) if number not in (3, 39)]
    assert "2 of 12 images have no partner" in replay(
        write_bag(tmp_path / "bag", kept), tmp_path, "--masks"
    )
    frames = lines(tmp_path)
    assert [n for n, line in enumerate(frames) if "left_out" in line] == [0, 9]
    assert frames[9]["roi"] == frames[8]["roi"]
    assert cv2.imread(str(tmp_path / "masks/000000.png")).shape == (480, 640, 3)


def test_a_frame_whose_right_image_turns_out_damaged_when_needed_is_left_out(opening, tmp_path):
    kept = entries(opening)
    rights = [n for n, (topic, *_) in enumerate(kept) if "right/image" in topic]
    topic, time, sound = kept[rights[5]]  # The object's first frame, which needs depth.
    kept[rights[5]] = topic, time, garbled_png(np.zeros((480, 640, 3), np.uint8), stamp_of(sound))
    assert "damaged" in replay(write_bag(tmp_path / "bag", kept), tmp_path)
    frames = lines(tmp_path)
    assert [n for n, line in enumerate(frames) if "left_out" in line] == [5]
    assert frames[6]["roi"]


def test_a_bag_cut_short_is_replayed_up_to_the_cut(recording, tmp_path):
    content = (recording / "bag" / "bag.mcap").read_bytes()
    (tmp_path / "cut.mcap").write_bytes(content[: len(content) // 3])
    output = replay(tmp_path / "cut.mcap", tmp_path, "--labels", recording / "labels.csv")
    assert "cut short" in output
    assert "after the cut" in output
    assert summary(tmp_path)["memory"]["names"] == [MARKUP]


def test_a_parameter_file_reaches_the_stages(opening, tmp_path):
    (tmp_path / "p.yaml").write_text("attention:\n  ros__parameters:\n    max_distance: 0.3\n")
    (tmp_path / "labels.csv").write_text("start,end,action,name\n0.3,0.7,teach,mug\n")
    options = "--params-file", tmp_path / "p.yaml", "--labels", tmp_path / "labels.csv"
    assert "row 2: nothing was in view" in replay(opening, tmp_path, *options)


def test_a_replays_own_masks_are_cleared_and_nobody_elses(recording, opening, taught, tmp_path):
    out = shutil.copytree(taught, tmp_path / "out")
    replay(opening, out, "--masks")
    assert len(list((out / "masks").iterdir())) == 12
    assert "no replay wrote" in replay(opening, recording, "--masks", status=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--labels", "absent.csv"], "absent.csv"),
        (["--labels", "late.csv"], "row 2: 5 to 6 s lies outside the recording"),
        (["--memory", "absent.db"], "absent.db"),
        (["--memory", "late.csv"], "late.csv"),
        (["--save-memory", "memory.db"], "memory.db exists"),
        (["--fail-below", "50"], "nothing to score"),
        (["--image-topic", "/eye"], "/stereo/left/image_raw/compressed"),
        (["--calibration", "late.csv"], "not a calibration"),
    ],
)
def test_bad_input_gets_one_line_and_costs_no_file(
    opening, taught, tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(shutil.copytree(taught, tmp_path / "out"))
    Path("late.csv").write_text("start,end,action,name\n5,6,teach,mug\n")
    before = {file: file.read_bytes() for file in Path().rglob("*.*")}
    (line,) = replay(opening, ".", *options, status=1).splitlines()
    assert cause in line
    assert {file: file.read_bytes() for file in Path().rglob("*.*")} == before
