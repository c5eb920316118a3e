"""Turns a real picture of each kind into a model-labelled `Picture`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels, size_of
from visual_memory_ros.attention.held.detection import Detector
from visual_memory_ros.attention.patch import Patch
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.morphology import (
    connected_to,
    coordinates,
    grow,
    main_parts,
    overlap,
    shrink,
)
from visual_memory_ros.segregation.photo import EmptyHandError, held_object
from visual_memory_ros.training.hands.labelling.teachers import (
    SamSegmenter,
    hand_joints,
    person_probability,
)
from visual_memory_ros.training.hands.pictures import (
    GROUND,
    NO_OBJECT,
    OBJECT,
    PERSON,
    Picture,
)

TRUSTED = 0.6
"""SAM's own estimate of its mask's overlap with the truth, below which the mask is not used."""
AGREEMENT = 0.72
"""The overlap from which two models have found the same thing."""
_HAND_PROMPTS = [0, 2, 5, 9, 17, 7, 11]


def label_held(path: Path) -> Picture | None:
    """A hand holds a thing, whose mask is in `NAME.mask.png` or whose boxes are in `NAME.txt`.

    With neither, the shipped network says where it is, and SAM must agree.
    """
    image, mask, listing = read_image(path), _given_mask(path), path.with_suffix(".txt")
    if mask is not None:
        return held_picture(image, mask, [])
    if listing.exists():
        rows = np.loadtxt(listing, ndmin=2)[:, 1:]
        return boxed_picture(path, [np.r_[r[:2] - r[2:] / 2, r[:2] + r[2:] / 2] for r in rows])
    with suppress(EmptyHandError):
        if (guess := held_object(image)) is not None:
            picture = held_picture(image, None, [_box_of(guess)])
            if picture and overlap(picture.labels == OBJECT, guess) > AGREEMENT:
                return picture
    return None


def boxed_picture(path: Path, boxes: list[Floats]) -> Picture | None:
    """`boxes` are corners, as shares of the picture."""
    image = read_image(path)
    size = np.tile(image.shape[1::-1], 2)
    return held_picture(image, None, [(box * size).astype(np.float32) for box in boxes])


def held_picture(image: Pixels, mask: Mask | None, boxes: list[Floats]) -> Picture | None:
    sam = SamSegmenter(image)
    if mask is None:
        masks = [_in_box(image, box, sam) for box in boxes]
        if not masks or any(one is None for one in masks):
            return None
        mask = np.logical_or.reduce([one for one in masks if one is not None])
    return with_guessed_hand(_with_people(image, sam, mask))


def label_empty(path: Path) -> Picture:
    """People who hold nothing."""
    image = read_image(path)
    return _with_people(image, SamSegmenter(image), np.zeros(image.shape[:2], np.bool_))


def label_hand(path: Path) -> Picture | None:
    """One empty hand from close by, with its mask in `NAME.mask.png` if there is one."""
    image, mask = read_image(path), _given_mask(path)
    joints = hand_joints(image)[:1]
    if len(joints) == 0:
        return None
    if mask is None:
        mask, trust = SamSegmenter(image).mask(inside=joints[0, _HAND_PROMPTS])
        if trust < TRUSTED or not _fits(mask, joints[0]):
            return None
    labels = np.where(mask, PERSON, NO_OBJECT).astype(np.uint8)
    return Picture(image, labels, main_parts(mask, 1).astype(np.uint8), joints)


def label_thing(path: Path) -> Picture | None:
    """One thing, cut out with alpha or in the middle of a plain ground."""
    stored = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), np.uint8)
    image = read_image(path)
    if stored.shape[2:] == (4,):
        mask = stored[..., 3] > 127
    else:
        edges = cv2.Canny(cv2.GaussianBlur(image, (0, 0), 1), 25, 60) > 0
        outline = shrink(main_parts(grow(edges, 4), 0.3), 3)
        if not outline.any():
            return None
        mask, trust = SamSegmenter(image).mask(_box_of(outline))
        if trust < TRUSTED or not 0.03 < mask.mean() < 0.7:
            return None
    labels = np.where(main_parts(mask, 0.2), OBJECT, GROUND).astype(np.uint8)
    return Picture(image, labels, np.zeros_like(labels))


def label_room(path: Path) -> Picture:
    """No people."""
    image = read_image(path)
    labels = np.full(image.shape[:2], GROUND, np.uint8)
    return Picture(image, labels, np.zeros_like(labels))


def _with_people(image: Pixels, sam: SamSegmenter, thing: Mask) -> Picture:
    """Where the two models disagree about a person, a pixel is only known to be no object."""
    probability = person_probability(image)
    labels = np.full(thing.shape, NO_OBJECT, np.uint8)
    sure = shrink((probability > 0.9) & ~thing, 4)
    body = np.zeros_like(thing)
    if sure.any():
        body, _ = sam.mask(_box_of(probability > 0.5), _spread(sure, 6))
    agreed = overlap(body & ~thing, (probability > 0.5) & ~thing) > 0.75
    if agreed:
        labels[~body & ((probability < 0.5) | grow(body, 3))] = GROUND
        labels[body & ((probability > 0.5) | ~shrink(body, 4))] = PERSON
    hands, kept = np.zeros_like(labels), []
    for joints in hand_joints(image):
        columns, rows = np.clip(joints.astype(int), 0, np.array(thing.shape[::-1]) - 1).T
        visible = ~grow(thing, 2)[rows, columns]
        prompts = joints[[index for index in _HAND_PROMPTS if visible[index]]]
        if len(prompts) < 2:
            continue
        outside = _spread(shrink(thing, 2), 2) if shrink(thing, 2).any() else None
        hand, trust = sam.mask(inside=prompts, outside=outside)
        if trust >= TRUSTED and _fits(hand & ~thing, joints[visible]):
            kept.append(joints)
            hands[hand & ~thing], labels[hand] = len(kept), PERSON
    if thing.any():
        # The outline model overlooks hands, so that ground beside the object is in doubt.
        labels[grow(thing, 12) & (labels == GROUND) & (not kept)] = NO_OBJECT
        labels[thing] = OBJECT
    return Picture(image, labels, hands, np.array(kept, np.float32).reshape(-1, 21, 2))


def with_guessed_hand(picture: Picture) -> Picture:
    """MediaPipe misses most hands that grip. The shipped network, shown the thing, finds them."""
    if picture.hands.any():
        return picture
    size, thing = size_of(picture.image), picture.labels == OBJECT
    detector = Detector(picture.image, Rectifier(None, size))
    known = Patch(thing.astype(np.float32), detector.whole)
    window = detector.window_for(known.bounds())
    person = Patch(detector.search.person, detector.whole).within(detector.whole, size)
    x, y, width, height = window
    close = detector.close_up(window, [known]).person
    person[y : y + height, x : x + width] = cv2.resize(close, (width, height))
    labels, open_pixels = picture.labels.copy(), picture.labels == NO_OBJECT
    labels[open_pixels & (person > 0.7)], labels[open_pixels & (person < 0.25)] = PERSON, GROUND
    near = np.zeros_like(thing)
    near[y : y + height, x : x + width] = True
    hand = connected_to((labels == PERSON) & (person > 0.5) & near, grow(thing, 5))
    return replace(picture, labels=labels, hands=hand.astype(np.uint8))


def _in_box(image: Pixels, box: Floats, whole: SamSegmenter) -> Mask | None:
    """A small thing is looked at from closer by."""
    left, top, right, bottom = box
    side = max(right - left, bottom - top)
    mask = np.zeros(image.shape[:2], np.bool_)
    if side > 0.25 * max(mask.shape):
        mask, trust = whole.mask(box)
    else:
        x, y = int(max(left - 0.5 * side, 0)), int(max(top - 0.5 * side, 0))
        window = np.s_[y : int(bottom + 0.5 * side) + 1, x : int(right + 0.5 * side) + 1]
        mask[window], trust = SamSegmenter(image[window]).mask(
            box - np.array([x, y, x, y], np.float32)
        )
    return main_parts(mask, 0.03) if trust >= TRUSTED and mask.any() else None


def _fits(mask: Mask, joints: Floats) -> bool:
    """Whether the mask covers the joints, and little else near them."""
    columns, rows = np.clip(joints.astype(int), 0, np.array(mask.shape[::-1]) - 1).T
    near = np.zeros(mask.shape, np.uint8)
    reach = int(np.ptp(joints, axis=0).max())
    cv2.circle(near, (int(columns.mean()), int(rows.mean())), reach, (1,), cv2.FILLED)
    return bool(grow(mask, 2)[rows, columns].mean() > 0.8 and np.sum(mask & near) < 1.3 * reach**2)


def _spread(mask: Mask, count: int) -> Floats:
    rows, columns = coordinates(mask)
    chosen = np.linspace(0, len(rows) - 1, count + 2)[1:-1].astype(int)
    return np.column_stack([columns[chosen], rows[chosen]]).astype(np.float32)


def _box_of(mask: Mask) -> Floats:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([x, y, x + width, y + height], np.float32)


def _given_mask(path: Path) -> Mask | None:
    mask = path.with_suffix(".mask.png")
    return read_image(mask)[..., 0] > 0 if mask.exists() else None


def read_image(path: Path) -> Pixels:
    return np.asarray(cv2.imread(str(path)), np.uint8)
