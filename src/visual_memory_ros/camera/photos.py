"""Photos and folders of photos, as people save them."""

import re
import unicodedata
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.camera.errors import PhotoError, one_line

LONGEST_SIDE = 640
"""Photos are reduced to about this, which is more than any feature looks at."""
MAX_PIXELS = 120_000_000

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "GIF")
_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"),
    *(".ppm", ".pgm", ".gif", ".heic", ".heif"),  # HEIC is listed so as to be refused aloud.
}


def read_photo(path: Path, longest_side: int | None = LONGEST_SIDE) -> tuple[Pixels, Mask | None]:
    """The upright photo as BGR, and the opaque pixels if some are transparent.

    A photo twice as large as `longest_side` or more is reduced by a whole factor, which for a
    JPEG happens while it is decoded.
    """
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if longest_side is not None:
                factor = max(max(photo.size) // longest_side, 1)
                photo.draft(None, (max(photo.width // factor, 1), max(photo.height // factor, 1)))
            ImageOps.exif_transpose(photo, in_place=True)
            pixels = _in_eight_bits(photo)
            if longest_side is not None and max(pixels.size) >= 2 * longest_side:
                pixels = pixels.reduce(max(pixels.size) // longest_side)
            shape = pixels.height, pixels.width, len(pixels.mode)
            layout = "BGRA" if pixels.mode == "RGBA" else "BGR"
            array = np.frombuffer(pixels.tobytes("raw", layout), np.uint8).reshape(shape)
    except Image.DecompressionBombError as error:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise PhotoError(f"{path} is beyond the limit of {limit}; scale it down") from error
    except Image.UnidentifiedImageError as error:
        raise PhotoError(
            f"{path} is not a photo that can be read; save it as JPEG or PNG"
        ) from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or one_line(error)
        raise PhotoError(f"cannot read the photo {path} ({cause}); replace or remove it") from error
    mask = array[..., 3] > 127 if layout == "BGRA" else None
    if mask is not None and not mask.any():
        raise PhotoError(f"{path} is wholly transparent; replace or remove it")
    return array[..., :3].copy(), None if mask is None or mask.all() else mask


def list_photos(folder: Path) -> list[Path]:
    """The photos in and below `folder`, in natural order, without hidden or other files."""
    photos = []
    for entry in _entries(folder):
        if entry.is_dir():
            photos += list_photos(entry) if not _loops(entry) else []
        elif entry.suffix.lower() in _SUFFIXES:
            photos.append(entry)
    return photos


def labelled_photos(folder: Path) -> dict[str, list[Path]]:
    """The photos of each subfolder by its name. A folder of photos alone is one label."""
    if not folder.is_dir():
        raise PhotoError(f"{folder} is not a folder; give one that holds a folder for each label")
    labelled: dict[str, list[Path]] = {}
    for entry in _entries(folder):
        if entry.is_dir() and (photos := list_photos(entry)):
            labelled.setdefault(_label(entry), []).extend(photos)
    if not labelled and (photos := list_photos(folder)):
        labelled[_label(folder.resolve())] = photos
    if not labelled:
        raise PhotoError(f"{folder} holds no photos; put JPEG or PNG files in a folder a label")
    return labelled


def _in_eight_bits(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):  # 16-bit grey, which `convert` would clip.
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    return photo.convert("RGBA" if photo.has_transparency_data else "RGB")


def _entries(folder: Path) -> list[Path]:
    def natural(entry: Path) -> tuple[str, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(20), entry.name.casefold())
        return padded, entry.name

    # Archives from a Mac, and Synology's disks, keep shadow copies under these names.
    shown = (e for e in folder.iterdir() if not e.name.startswith((".", "__MACOSX", "@eaDir")))
    return sorted(shown, key=natural)


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())


def _label(folder: Path) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", folder.name)
