"""`sensor_msgs` images to arrays. A message may come from rclpy or from a ROS 1 or 2 bag."""

import struct
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.camera.topics import Glimpse

Message: TypeAlias = Any
"""An object with the fields of the ROS message, whichever library made it."""

MAX_SIDE = 16_384
MAX_PIXELS = 64_000_000
DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "64FC1": "f8"}

_PNG = b"\x89PNG\r\n\x1a\n"
_JPEG = b"\xff\xd8"
_DEPTH_HEADER = struct.Struct("<iff")
_SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21, "nv24": None}
_FROM_YUV = np.array(
    [[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]]
)
"""To BGR by BT.601, with luma from 16 to 235, as OpenCV reads the other YUV formats."""


class _Encoding(NamedTuple):
    dtype: str
    channels: int
    to_bgr: int | None
    to_grey: int | None


def _encodings() -> dict[str, _Encoding]:
    ordinary = {
        "mono": (1, cv2.COLOR_GRAY2BGR, None),
        "bgr": (3, None, cv2.COLOR_BGR2GRAY),
        "rgb": (3, cv2.COLOR_RGB2BGR, cv2.COLOR_RGB2GRAY),
        "bgra": (4, cv2.COLOR_BGRA2BGR, cv2.COLOR_BGRA2GRAY),
        "rgba": (4, cv2.COLOR_RGBA2BGR, cv2.COLOR_RGBA2GRAY),
        # ROS names a pattern by its first row and column, OpenCV by its second.
        "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR, cv2.COLOR_BayerBG2GRAY),
        "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR, cv2.COLOR_BayerRG2GRAY),
        "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR, cv2.COLOR_BayerGR2GRAY),
        "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR, cv2.COLOR_BayerGB2GRAY),
    }
    table = {
        f"{name}{bits}": _Encoding(f"u{bits // 8}", *layout)
        for name, layout in ordinary.items()
        for bits in (8, 16)
    }
    for bits in (8, 16):
        for channels, name in ((1, "mono"), (3, "bgr"), (4, "bgra")):
            table[f"{bits}UC{channels}"] = table[f"{name}{bits}"]
    uyvy = _Encoding("u1", 2, cv2.COLOR_YUV2BGR_UYVY, cv2.COLOR_YUV2GRAY_UYVY)
    yuyv = _Encoding("u1", 2, cv2.COLOR_YUV2BGR_YUY2, cv2.COLOR_YUV2GRAY_YUY2)
    return table | {"uyvy": uyvy, "yuv422": uyvy, "yuyv": yuyv, "yuv422_yuy2": yuyv}


ENCODINGS = _encodings()


class BitDepth:
    """How many of its 16 bits a camera uses, which no message says. Its brightest pixel tells.

    The count only grows, so that a dark frame is not taken for one with fewer bits.
    """

    def __init__(self) -> None:
        self._bits = 8

    def in_eight_bits(self, pixels: NDArray[Any]) -> Pixels:
        if pixels.dtype.itemsize == 1:
            return pixels
        if self._bits < 16:
            used = int(pixels.max()).bit_length()
            self._bits = max(self._bits, used + used % 2)
        return np.asarray(cv2.convertScaleAbs(pixels, alpha=255 / (2**self._bits - 1)), np.uint8)


def stamp_of(message: Message) -> int:
    """The header's stamp in nanoseconds."""
    stamp = message.header.stamp
    return int(stamp.sec) * 1_000_000_000 + int(stamp.nanosec)


def encoding_of(message: Message) -> str:
    """The encoding of an image, or the one that a compressed image says it had."""
    return str(message.format.partition(";")[0] if _is_compressed(message) else message.encoding)


def glimpse_of(message: Message) -> Glimpse:
    return Glimpse(encoding_of(message), message.header.frame_id.lstrip("/"), not len(message.data))


def decode_image(message: Message, bits: BitDepth | None = None) -> tuple[Pixels, bool]:
    """An `Image` or `CompressedImage` as BGR, and whether its encoding has colour."""
    pixels, encoding = _pixels(message, grey=False)
    return _converted(pixels, encoding.to_bgr, bits), encoding.to_grey is not None


def decode_grey(message: Message, bits: BitDepth | None = None) -> Pixels:
    """An `Image` or `CompressedImage` as grey, which for a JPEG skips the colour planes."""
    pixels, encoding = _pixels(message, grey=True)
    return _converted(pixels, encoding.to_grey, bits)


def decode_depth(message: Message) -> Floats:
    """A depth `Image` or `CompressedImage` in metres, with NaN where there is no reading."""
    if _is_compressed(message):
        values = _compressed_depth(message)
    elif message.encoding in DEPTH_TYPES:
        values = _raw(message, DEPTH_TYPES[message.encoding], 1)
    else:
        raise CameraError(
            f"depth encoded as {message.encoding[:40]!r} is not supported; "
            "use a topic with 16UC1 in millimetres or 32FC1 in metres"
        )
    with np.errstate(over="ignore", invalid="ignore"):
        metres = values.astype(np.float32)
    if values.dtype.kind == "u":
        metres *= np.float32(0.001)
    np.copyto(metres, np.float32(np.nan), where=(metres <= 0) | (metres == np.inf))
    return metres


def size_if_whole(message: Message) -> tuple[int, int] | None:
    """Width and height, without decoding; None where only that can tell whether it is sound."""
    if not _is_compressed(message):
        is_whole = len(message.data) == message.step * message.height
        return (int(message.width), int(message.height)) if is_whole else None
    data = bytes(message.data)
    return _file_size(data) or _file_size(data[_DEPTH_HEADER.size :])


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise CameraError(f"the image is empty ({width}x{height}); check the camera's driver")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise CameraError(
            f"an image of {width}x{height} is beyond the limit of {MAX_SIDE} pixels a side and "
            f"{MAX_PIXELS // 10**6} megapixels; lower the resolution"
        )


def _is_compressed(message: Message) -> bool:
    return hasattr(message, "format")


def _pixels(message: Message, grey: bool) -> tuple[NDArray[Any], _Encoding]:
    if _is_compressed(message):
        return _compressed_pixels(message, grey)
    if message.encoding.lower() in _SEMI_PLANAR:
        return _semi_planar(message), ENCODINGS["bgr8"]
    encoding = ENCODINGS.get(message.encoding)
    if encoding is None:
        raise CameraError(
            f"the image encoding {message.encoding[:40]!r} is not supported; have the driver "
            "send rgb8, bgr8, rgba8, bgra8, mono8, mono16, uyvy, yuyv, nv12 or a Bayer pattern"
        )
    return _raw(message, encoding.dtype, encoding.channels), encoding


def _converted(pixels: NDArray[Any], conversion: int | None, bits: BitDepth | None) -> Pixels:
    pixels = (bits or BitDepth()).in_eight_bits(pixels)
    if conversion is None:
        return np.ascontiguousarray(pixels)
    return np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)


def _raw(message: Message, kind: str, channels: int) -> NDArray[Any]:
    """The pixels in this machine's byte order, with no copy where the message allows it."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_size(width, height)
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    row = width * channels * dtype.itemsize
    data = np.frombuffer(message.data, np.uint8)
    if step < row or len(data) != step * height:
        raise CameraError(
            f"a {width}x{height} {message.encoding} image has {len(data)} bytes in rows of {step}, "
            f"but needs {height} rows of at least {row}; check the driver's encoding and step"
        )
    if channels == 2 and width % 2:
        raise CameraError(f"{message.encoding} needs an even width, not {width}; check the driver")
    rows = np.ascontiguousarray(data.reshape(height, step)[:, :row])
    pixels = rows.view(dtype).astype(kind, copy=False)
    return pixels if channels == 1 else pixels.reshape(height, width, channels)


def _semi_planar(message: Message) -> Pixels:
    """As BGR. A plane of luma comes first, and then one of U and V in turns."""
    width, height, name = int(message.width), int(message.height), message.encoding.lower()
    check_size(width, height)
    conversion, data = _SEMI_PLANAR[name], np.frombuffer(message.data, np.uint8)
    rows = 3 * height if conversion is None else 3 * height // 2
    # Drivers give as `step` either the luma's row or the whole size by the height.
    step, spare = divmod(len(data), rows)
    if width <= message.step <= step < message.step * 1.1:
        step, spare = int(message.step), 0
    if step < width or spare or (conversion is not None and (width % 2 or height % 2)):
        raise CameraError(
            f"a {width}x{height} {name} image has {len(data)} bytes, but needs even sides and "
            f"{rows} rows of at least {width}; check the driver's encoding and step"
        )
    planes = data[: rows * step].reshape(rows, step)
    if conversion is not None:
        return np.asarray(cv2.cvtColor(planes[:, :width], conversion), np.uint8)
    chroma = planes[height:].reshape(height, step, 2)[:, :width]
    yuv = np.dstack([planes[:height, :width], chroma])
    return np.asarray(cv2.transform(yuv, _FROM_YUV), np.uint8)


def _compressed_pixels(message: Message, grey: bool) -> tuple[NDArray[Any], _Encoding]:
    """`format` reads like "rgb8; jpeg compressed bgr8": the camera's encoding, then the file's."""
    source, _, stored = message.format.partition(";")
    stored = stored.partition("compressed")[2].strip()
    is_rgb = (stored or source).startswith("rgb")
    is_bayer = source.startswith("bayer") and source in ENCODINGS
    flags = cv2.IMREAD_GRAYSCALE if grey and not is_rgb else cv2.IMREAD_ANYCOLOR
    pixels = _unpacked(bytes(message.data), flags | cv2.IMREAD_ANYDEPTH)
    if pixels.ndim == 3:
        return pixels, ENCODINGS["rgb8" if is_rgb else "bgr8"]
    return pixels, ENCODINGS[source if is_bayer and not stored.startswith("bgr") else "mono8"]


def _unpacked(data: bytes, flags: int) -> NDArray[Any]:
    """Decodes a JPEG or PNG, once its header shows that it is whole and of a sane size."""
    if not data.startswith((_PNG, _JPEG)):
        raise CameraError(
            "a compressed image is neither JPEG nor PNG; set the transport's format to one of "
            "them, or use the raw topic (for depth, as the depth topic)"
        )
    pixels = None
    if size := _file_size(data):
        check_size(*size)
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise CameraError("a compressed image is damaged or cut short; check the camera's link")
    return pixels


def _file_size(data: bytes) -> tuple[int, int] | None:
    """Width and height of a JPEG or PNG; None for anything else, or one that is cut short."""
    if data.startswith(_PNG) and len(data) > 24 and data.rfind(b"IEND") > 0:
        return struct.unpack_from(">II", data, 16)
    return _jpeg_size(data) if data.startswith(_JPEG) else None


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    """Width and height from the frame header; None without one, or without an end marker."""
    at = 2
    while at + 9 <= len(data) and data[at] == 0xFF:
        marker, length, _, height, width = struct.unpack_from(">BHBHH", data, at + 1)
        if marker in (0xC0, 0xC1, 0xC2):
            return (width, height) if data.rfind(b"\xff\xd9") > at else None
        at += 1 if marker == 0xFF else 2 + length
    return None


def _compressed_depth(message: Message) -> NDArray[Any]:
    """Millimetres as integers, or metres as floats."""
    data = bytes(message.data)
    has_header = "compressedDepth" in message.format and not data.startswith(_PNG)
    body = data[_DEPTH_HEADER.size :] if has_header else data
    is_rvl = has_header and "rvl" in message.format
    values = _rvl(body) if is_rvl else _unpacked(body, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    is_inverse = encoding_of(message) == "32FC1"
    if values.dtype != np.uint16 or values.ndim != 2 or (is_inverse and not has_header):
        raise CameraError(
            f"depth compressed as {message.format[:60]!r} has lost its distances; "
            "use the raw topic or its compressedDepth form"
        )
    if not is_inverse:
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), 0)


def _rvl(body: bytes) -> NDArray[np.uint16]:
    from visual_memory_ros.camera.rvl import unpack_rvl  # Numba is slow to import.

    if len(body) >= 12:
        width, height = struct.unpack_from("<II", body)
        check_size(width, height)
        words = np.frombuffer(body, "<u4", len(body) // 4 - 2, offset=8)
        pixels = np.zeros(width * height, np.uint16)
        if unpack_rvl(words, pixels):
            return pixels.reshape(height, width)
    raise CameraError("an RVL depth image is damaged or cut short; check the camera's link")
