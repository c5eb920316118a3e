"""`visual-memory train`: makes what ships with the package, from simulated and real pictures."""

from importlib.util import find_spec
from pathlib import Path

import click

file_argument = click.argument(
    "file", type=click.Path(dir_okay=False, writable=True, path_type=Path)
)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)
coco_option = click.option(
    "--coco", type=EXISTING_FOLDER, help="Real things too, from photos as for `hand-pictures`."
)
photos_option = click.option(
    "--photos",
    type=EXISTING_FOLDER,
    multiple=True,
    help="A folder for each of some look-alike objects; repeatable.",
)
real_rooms_option = click.option(
    "--coco", type=EXISTING_FOLDER, required=True, help="Photos and their labels.json."
)
prints_option = click.option(
    "--prints", type=EXISTING_FOLDER, multiple=True, help="Close photos of packaging; repeatable."
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)


@click.group()
def command() -> None:
    """Make the feature detectors, the priors and the networks that ship with the package."""


@command.command("s2-features")
@file_argument
@click.option("--views", type=click.IntRange(10, 10_000), default=500, show_default=True)
@seed_option
def s2_features(file: Path, views: int, seed: int) -> None:
    """Make the hierarchy's 50 S2 features by sparse coding.

    FILE is written in NumPy's format; the package reads features/weights/s2_features.npy.
    """
    import numpy as np

    from visual_memory_ros.training.images import printed_views
    from visual_memory_ros.training.sparse_coding import train_s2_features

    rng = np.random.default_rng(seed)
    np.save(file, train_s2_features(printed_views(views, rng), rng))


@command.command()
@file_argument
@click.option("--views", type=click.IntRange(10, 1_000), default=300, show_default=True)
@seed_option
def parts(file: Path, views: int, seed: int) -> None:
    """Choose the 100 SIFT parts detectors by clustering and greedy gain.

    FILE is written in NumPy's format; the package reads features/weights/parts_detectors.npy.
    """
    import numpy as np

    from visual_memory_ros.training.images import shape_views
    from visual_memory_ros.training.part_selection import train_detectors

    rng = np.random.default_rng(seed)
    np.save(file, train_detectors(*shape_views(views, rng), rng))


@command.command("category-priors")
@click.argument("folder", type=FOLDER)
@click.option("--memories", type=click.IntRange(1, 1_000), default=60, show_default=True)
@coco_option
@seed_option
def category_priors(folder: Path, memories: int, coco: Path | None, seed: int) -> None:
    """Measure how alike members of a category and strangers look, for both profiles.

    FOLDER gets a file for each profile; the package reads memory/categories/priors/.
    """
    import numpy as np

    from visual_memory_ros.memory.categories.similarity import save_priors
    from visual_memory_ros.profiles import PROFILES
    from visual_memory_ros.training.category_prior import train_priors
    from visual_memory_ros.training.sittings import coco_things

    folder.mkdir(parents=True, exist_ok=True)
    things = coco_things(coco) if coco else []
    for name, profile in PROFILES.items():
        priors = train_priors(profile, memories, things, np.random.default_rng(seed))
        save_priors(priors, folder / f"{name}.safetensors")


@command.command("object-priors")
@click.argument("folder", type=FOLDER)
@click.option("--objects", type=click.IntRange(10, 5_000), default=300, show_default=True)
@coco_option
@photos_option
@seed_option
def object_priors(
    folder: Path, objects: int, coco: Path | None, photos: tuple[Path, ...], seed: int
) -> None:
    """Measure how views of one object vary, and when to say "unknown", for both profiles.

    FOLDER gets a file for each profile; the package reads memory/objects/priors/.
    """
    import numpy as np

    from visual_memory_ros.profiles import PROFILES
    from visual_memory_ros.training.object_prior import train_prior
    from visual_memory_ros.training.object_sets import object_sets, varied_objects
    from visual_memory_ros.training.sittings import coco_things

    folder.mkdir(parents=True, exist_ok=True)
    things, rng = coco_things(coco) if coco else [], np.random.default_rng(seed)
    # The weights are fitted on other things than the metric, which flatters its own.
    cut = 2 * len(things) // 3
    for_metric = varied_objects(3 * objects // 2, things[:cut], rng)
    sets = object_sets(objects, things[cut:], photos, rng)
    for name, profile in PROFILES.items():
        prior = train_prior(profile, for_metric, sets, np.random.default_rng(seed))
        prior.save(folder / f"{name}.safetensors")


@command.command()
@file_argument
@photos_option
@seed_option
def verifier(file: Path, photos: tuple[Path, ...], seed: int) -> None:
    """Fit the test of whether two lessons show the same object, for both profiles.

    FILE is written as JSON; the package reads memory/objects/priors/verifier.json.
    """
    import json

    import numpy as np

    from visual_memory_ros.profiles import PROFILES
    from visual_memory_ros.training.verifier import photographed_set, simulated_sets, train_verifier

    rng = np.random.default_rng(seed)
    sets = [*simulated_sets(rng), *map(photographed_set, photos)]
    weights = {name: train_verifier(profile, sets, rng) for name, profile in PROFILES.items()}
    file.write_text(json.dumps(weights) + "\n")


@command.command("hand-pictures")
@click.argument("sources", type=EXISTING_FOLDER)
@click.argument("labelled", type=FOLDER)
@real_rooms_option
@seed_option
def hand_pictures(sources: Path, labelled: Path, coco: Path, seed: int) -> None:
    """Label real pictures, and render others, for `train hands`.

    SOURCES has the folders that docs/training.md lists. A second run goes on where the first
    stopped.
    """
    _require("torch", "transformers", "mediapipe")
    from tqdm import tqdm

    from visual_memory_ros.training.hands.labelling.preparation import add_coco, add_rendered
    from visual_memory_ros.training.hands.labelling.sources import label_sources

    for _ in tqdm(label_sources(sources, coco, labelled), "labelling", unit=" pictures"):
        pass
    add_coco(coco, labelled)
    add_rendered(labelled, seed)


@command.command()
@click.argument("labelled", type=EXISTING_FOLDER)
@click.argument("out", type=FOLDER)
@click.option("--steps", type=click.IntRange(1), help="Of 16 pictures each; as shipped by default.")
@seed_option
def hands(labelled: Path, out: Path, steps: int | None, seed: int) -> None:
    """Train the network that tells a held object from the person and the ground.

    OUT gets a checkpoint, from which a second run goes on, and hand_object.onnx; the package reads
    attention/held/hand_object.onnx.
    """
    _require("torch")
    from visual_memory_ros.training.hands.fitting import TrainingSettings, train
    from visual_memory_ros.training.hands.synthesis.library import Library

    settings = TrainingSettings(steps or TrainingSettings.steps, seed)
    for step, loss in train(Library(labelled), out, settings):
        click.echo(f"step {step} of {settings.steps}: loss {loss:.4f}")


@command.command()
@click.argument("out", type=FOLDER)
@real_rooms_option
@prints_option
@click.option("--steps", type=click.IntRange(1), help="Of 8 pictures each; as shipped by default.")
@click.option("--solids", type=click.IntRange(1), default=4000, show_default=True)
@seed_option
def things(
    out: Path, coco: Path, prints: tuple[Path, ...], steps: int | None, solids: int, seed: int
) -> None:
    """Train the network that outlines the things in a cluttered image.

    OUT gets a checkpoint, from which a second run goes on, and things.onnx; the package reads
    search/things.onnx.
    """
    _require("torch")
    import numpy as np

    from visual_memory_ros.training.things.fitting import TrainingSettings, train
    from visual_memory_ros.training.things.props import gather_props

    settings = TrainingSettings(steps or TrainingSettings.steps, seed)
    props = gather_props(coco, prints, solids, np.random.default_rng(seed))
    for step, loss in train(props, out, settings):
        click.echo(f"step {step} of {settings.steps}: loss {loss:.4f}")


@command.command("clutter-priors")
@click.argument("folder", type=FOLDER)
@real_rooms_option
@prints_option
@click.option("--tables", type=click.IntRange(2, 800), default=160, show_default=True)
@seed_option
def clutter_priors(
    folder: Path, coco: Path, prints: tuple[Path, ...], tables: int, seed: int
) -> None:
    """Measure how outlines vary, and when one is a taught thing, for both profiles.

    FOLDER gets a file for each profile; the package reads memory/objects/priors/. Run it after
    `object-priors` and `things`, since it rests on what they ship.
    """
    import numpy as np

    from visual_memory_ros.profiles import PROFILES
    from visual_memory_ros.training import clutter_prior
    from visual_memory_ros.training.sittings import coco_things
    from visual_memory_ros.training.things.props import coco_rooms, print_photos

    folder.mkdir(parents=True, exist_ok=True)
    rng, rooms = np.random.default_rng(seed), list(coco_rooms(coco))
    photos, real = print_photos(prints, rooms), coco_things(coco)[::8][: tables // 4]
    taught = clutter_prior.taught_things(tables + 5, photos, rooms, real, rng)
    images = clutter_prior.outlined_images(tables, taught, rooms, rng)
    for name, profile in PROFILES.items():
        prior = clutter_prior.train_clutter_prior(
            profile, taught, images, np.random.default_rng(seed)
        )
        prior.save(folder / f"clutter-{name}.safetensors")


def _require(*packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise click.ClickException(
            f"this needs {', '.join(missing)}; run pip install '.[training]' in the checkout"
        )
