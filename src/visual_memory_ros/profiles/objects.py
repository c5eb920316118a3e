"""The settings of the object learner and recogniser."""

from dataclasses import dataclass


@dataclass(frozen=True)
class IlvqParameters:
    """Incremental LVQ, with the symbols of Kirstein, Wersing and Körner (2008)."""

    rate: float = 0.1
    """Theta(0), the learning rate of a new node."""
    age_scale: float = 30.0
    """d: the rate falls by a factor of e for each d wins."""
    errors_per_insertion: int = 1
    """Gmax. The paper's 30 gives fewer nodes, which forget more once their views are gone."""
    max_epochs: int = 100
    """Learning ends sooner, after the first pass over the views that has no error."""


@dataclass(frozen=True)
class ObjectSettings:
    """The defaults are the `default` profile's. Similarities are scaled cosines, about 0 to 1."""

    # The training set.
    copies_per_class: int = 24
    """The most jittered copies that the views of one class share; 0 for none."""
    enough_samples: int = 30
    """Copies only make a class's views up to so many: each costs as much as a frame does."""
    copied_share: float = 0.35
    """This share of its views is copied all the same, since they show one light and one grasp."""
    max_copies: int = 3_000
    """Jittered copies in one round, so that hundreds of new objects do not take minutes."""

    # The metric.
    learns_metric: bool = True
    """Whether whitenings are fitted; if not, views are compared under the prior's metric."""
    refit_growth: float = 1.15
    """The metric is fitted again once the views learnt have grown by this factor."""
    stale_share: float = 0.03
    """Or once this share of the classes has lost a lesson. One of hundreds leaves little trace."""
    within_rank: int = 192
    """The most directions of within-class variation that are shrunk."""
    rank_per_class: int = 12
    """Bounds `within_rank`, so that the metric of a small memory takes little room in its file."""
    between_rank: int = 48
    """The most directions that are shrunk because many classes share them."""
    shrinkage: float = 5e-4
    """The variance that every direction is taken to have, as a share of the total."""
    half_strength_classes: int = 3
    """With so many classes the whitening has half its strength: few say little about the rest."""

    # The prototypes.
    ilvq: IlvqParameters = IlvqParameters(max_epochs=10)
    rivals: int = 6
    """How many of the classes nearest to each new view are trained along with its own."""
    safe_lead: float = 0.0
    """A taught view gets its own node unless it is so much more similar than a name needs."""

    # How similar strangers get.
    folds: int = 5
    """Of the cross-validation, each of which holds some classes out as strangers."""
    enough_strangers: int = 16
    """The cross-validation stops early once it has held out so many classes."""
    prior_weight: int = 4
    """The prior counts as much as this many held-out classes."""

    # Recognition.
    track_views: int = 30
    """How many of a track's latest views are averaged for an answer."""
    close_rival: float = 0.24
    """The most similarity of other objects that counts against a match. Without a bound, two taught
    look-alikes would make each other unknown."""
    boldest: float = 0.12
    """The similarity by which a `boldness` of 1 lowers the threshold."""
    score_width: float = 0.06
    """The change of similarity that changes the odds of a name by a factor of e."""
