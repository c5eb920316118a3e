"""The features node: `figure` in, `features` out, with the memory's profile."""

import time
from dataclasses import replace

import numpy as np

from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.stage import TrackFeatures
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.msg import MemoryState
from visual_memory_ros.profiles import PROFILES
from visual_memory_ros.ros.conversions.images import vector_field
from visual_memory_ros.ros.conversions.regions import view_of
from visual_memory_ros.ros.conversions.stage_messages import FEATURES, FIGURE, Observed
from visual_memory_ros.ros.frames.links import Inlet, Outlet
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import LATCHED
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.ros.services.replies import Fields, serve
from visual_memory_ros.srv import Extract

PATIENCE = 4.0
"""Seconds without the memory's profile that are still an ordinary start."""


class FeaturesNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._started = time.monotonic()
        self._profile = ""
        self._stage: TrackFeatures | None = None
        self._features = Outlet(self, FEATURES)
        self._worker = Inlet(self, FIGURE, self._process).worker
        self.create_subscription(MemoryState, "memory_state", self._follow, LATCHED)
        serve(self, Extract, "extract", self._extract, self._worker.between_frames)
        self.every(1.0, self._check_profile)

    def _follow(self, state: MemoryState) -> None:
        if state.profile not in PROFILES:
            raise RefusalError(
                ErrorCode.UNAVAILABLE,
                f"the memory has the unknown profile {state.profile[:40]!r}; "
                "give every host the same release",
            )
        if state.profile != self._profile:
            self._profile = state.profile
            loading = self._worker.between_frames(self._load)
            self.start_thread(loading.result)  # A missing model ends the node with its message.

    def _load(self) -> None:
        extractor = Extractor(PROFILES[self._profile])
        extractor.extract(np.zeros((64, 64, 3), np.uint8))  # The first call loads compiled code.
        self._stage = TrackFeatures(extractor)

    def _check_profile(self) -> None:
        waiting = not self._profile and time.monotonic() - self._started > PATIENCE
        advice = "no memory_state says which features to make; start the short_term_memory node"
        self.health.report("profile", advice if waiting else None)

    def _process(self, given: Observed) -> None:
        if self._stage is None:
            self.health.count_drop()
            return
        seen, vector = given.observation, None
        if seen.crop is not None:
            vector = self._stage.process(
                seen.track_id, seen.crop, seen.mask, given.target.key_frame
            )
        seen = replace(seen, vector=vector, fingerprint=self._stage.extractor.fingerprint)
        self._features.send(Observed(given.target, seen))

    def _extract(self, request: Extract.Request) -> Fields:
        if self._stage is None:
            raise RefusalError(ErrorCode.UNAVAILABLE, "the features node is starting; try again")
        extractor, view = self._stage.extractor, view_of(request)
        vector = extractor.extract(view.image, view.mask)
        return {"fingerprint": extractor.fingerprint, "vector": vector_field(vector)}


def main() -> None:
    run("features", FeaturesNode)


if __name__ == "__main__":
    main()
