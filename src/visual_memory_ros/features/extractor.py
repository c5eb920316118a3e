"""One way in to the features of either profile."""

from typing import Protocol

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.features.view import View, make_view
from visual_memory_ros.profiles import Profile
from visual_memory_ros.profiles.extractors import PaperFeatures


class _ProfileExtractor(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def features(self, view: View) -> Floats: ...


class Extractor:
    def __init__(self, profile: Profile) -> None:
        self._extractor = _load(profile)
        self.fingerprint = self._extractor.fingerprint
        """Vectors may be compared only if their extractors' fingerprints are equal."""

    def extract(self, bgr: Pixels, mask: Mask | None = None) -> Floats:
        """(profile.size,) from the pixels under the mask; without one, from the whole image."""
        return self.features(make_view(bgr, mask))

    def features(self, view: View) -> Floats:
        return self._extractor.features(view)


def _load(profile: Profile) -> _ProfileExtractor:
    # Imported here, so that neither profile pays for the other's libraries.
    if isinstance(profile.extractor, PaperFeatures):
        from visual_memory_ros.features.paper import PaperExtractor

        return PaperExtractor()
    from visual_memory_ros.features.default import DefaultExtractor

    return DefaultExtractor(profile.extractor)
