"""Streams the messages of ROS 1 and ROS 2 bags, with no ROS installed."""

import re
import struct
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from rosbags import rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from visual_memory_ros.camera.decoding import Message, encoding_of
from visual_memory_ros.camera.errors import BagError, one_line
from visual_memory_ros.camera.ordering import natural_order
from visual_memory_ros.camera.topics import IMAGE_TYPES

_SUFFIXES = (".mcap", ".db3", ".bag")
_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_RECORD = struct.Struct("<BQ")
_MCAP_FOOTER = _MCAP_RECORD.pack(2, 20) + bytes(20) + _MCAP_MAGIC
_MCAP_DATA_OPCODES = {1, 3, 4, 5, 6, 7, 9, 12}


class Bag:
    """A rosbag2 folder, one `.mcap`, `.db3` or `.bag` file, or a folder of such files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        parts = _parts(path)
        self.cut_short = path.is_dir() and parts[0].suffix == ".db3" and parts != [path]
        """The recording broke off, and only what came before the cut is read."""
        self._stack = ExitStack()
        self._is_ros1 = parts[0].is_file() and parts[0].suffix == ".bag"
        self._files = _storage_files(parts[0]) if parts[0].is_dir() else parts
        with ExitStack() as on_failure, self._reading():
            on_failure.callback(self.close)
            self._readers = [self._open(part) for part in parts]
            on_failure.pop_all()
        self._store = get_typestore(Stores.EMPTY)
        self.types: dict[str, str] = {}
        """By topic. That of a topic with no messages is marked, so that nothing chooses it."""
        self.counts: Counter[str] = Counter()
        for reader in self._readers:
            for connection in reader.connections:
                self.types[connection.topic] = connection.msgtype
                self.counts[connection.topic] += connection.msgcount
        for topic, kind in self.types.items():
            if not self.counts[topic]:
                self.types[topic] = f"empty {kind.rpartition('/')[2]}"
        self.end_time: int = max(reader.end_time for reader in self._readers)

    def messages(
        self, topics: Collection[str], start: int | None = None
    ) -> Iterator[tuple[str, int, Message]]:
        """Topic, time of recording in nanoseconds and message, in the order of recording."""
        decode = self._store.deserialize_ros1 if self._is_ros1 else self._store.deserialize_cdr
        with self._reading():
            for reader in self._readers:
                connections = [c for c in reader.connections if c.topic in topics and c.msgcount]
                for connection in connections:
                    self._learn_type(connection)
                for connection, time, data in (
                    reader.messages(connections, start) if connections else ()
                ):
                    yield connection.topic, time, decode(data, connection.msgtype)

    def firsts(self, topics: Iterable[str]) -> dict[str, Message]:
        firsts = (next(self.messages([topic]), None) for topic in topics)
        return {first[0]: first[2] for first in firsts if first is not None}

    def encodings(self) -> dict[str, str]:
        """Of each image topic's first message."""
        images = [topic for topic, kind in self.types.items() if kind in IMAGE_TYPES]
        return {topic: encoding_of(image) for topic, image in self.firsts(images).items()}

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, part: Path) -> Any:
        if self._is_ros1:
            from rosbags import rosbag1

            return self._stack.enter_context(rosbag1.Reader(part))
        if _is_cut(part):
            self.cut_short = True
            part, cut = self._temporary(part.suffix), part
            _copy_whole_records(cut, part)
        elif re.search("[#?%]", str(part)):  # rosbags puts the path into an SQLite URI as it is.
            part, awkward = self._temporary(part.suffix), part
            part.symlink_to(awkward.resolve())
        return self._stack.enter_context(rosbag2.Reader(part))

    def _temporary(self, suffix: str) -> Path:
        return Path(self._stack.enter_context(TemporaryDirectory()), f"bag{suffix}")

    def _learn_type(self, connection: Connection) -> None:
        """From the bag's own definition, which is far quicker than loading all of ROS's."""
        if connection.msgtype in self._store.fielddefs:
            return
        if connection.msgdef.format == MessageDefinitionFormat.MSG and connection.msgdef.data:
            defined = get_types_from_msg(connection.msgdef.data, connection.msgtype)
        else:  # Before Iron, SQLite bags held no definitions.
            defined = get_typestore(Stores.ROS2_JAZZY).fielddefs
        self._store.register({n: t for n, t in defined.items() if n not in self._store.types})

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Damage surfaces as whatever the decompressor or parser raises.
            if self._is_ros1:
                cure = "try `rosbag reindex`"
            elif any(".mcap" in file.suffixes for file in self._files):
                cure = "try `mcap recover` on its file, or `ros2 bag reindex` on its folder"
            else:
                cure = "try `ros2 bag reindex`, or `sqlite3 FILE .recover`"
            message = f"cannot read the bag {self.path} ({one_line(error)}); {cure}"
            raise BagError(message) from error


def _parts(path: Path) -> list[Path]:
    """What to open, in order. A recorder that lost its power leaves no `metadata.yaml`."""
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.exists():
        raise BagError(f"there is no bag at {path}; check the path")
    files = _storage_files(path) if path.is_dir() else [path]
    if (path / "metadata.yaml").is_file() and not any(map(_is_cut, files)):
        return [path]
    files = [file for file in files if file.suffix in _SUFFIXES]
    if not files and path.name.endswith(".bag.active"):
        raise BagError(f"{path} is cut short; run `rosbag reindex` on it, and drop `.active`")
    if not files:
        raise BagError(
            f"{path} is not a bag; give the folder that holds metadata.yaml, "
            "or a .mcap, .db3 or .bag file"
        )
    if len({re.sub(r"_\d+(?=\.\w+$)", "", file.name) for file in files}) > 1:
        names = ", ".join(file.name for file in files[:10])
        raise BagError(f"{path} holds several bags; give one of them: {names}")
    # The recorder may have just begun a new file when the power went.
    return [file for file in files if file.stat().st_size] or files


def _storage_files(folder: Path) -> list[Path]:
    files = [file for file in folder.iterdir() if set(file.suffixes) & set(_SUFFIXES)]
    return sorted(files, key=lambda file: natural_order(file.name))


def _is_cut(file: Path) -> bool:
    if file.suffix != ".mcap" or not file.is_file():
        return False
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - len(_MCAP_MAGIC), 0))
        return stream.read() != _MCAP_MAGIC


def _copy_whole_records(source: Path, target: Path) -> None:
    """Copies an MCAP file up to its last whole record, and ends it with a footer."""
    size = source.stat().st_size
    with source.open("rb") as cut, target.open("wb") as mended:
        mended.write(cut.read(len(_MCAP_MAGIC)))
        while len(head := cut.read(_MCAP_RECORD.size)) == _MCAP_RECORD.size:
            opcode, length = _MCAP_RECORD.unpack(head)
            if opcode not in _MCAP_DATA_OPCODES or cut.tell() + length > size:
                break
            mended.write(head + cut.read(length))
        mended.write(_MCAP_FOOTER)
