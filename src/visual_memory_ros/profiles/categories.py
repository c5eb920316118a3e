"""The settings of the category learner and recogniser."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CategorySettings:
    """The defaults are the `default` profile's.

    A margin is the distance to the nearest negative node less that to the nearest positive one,
    scaled so that a typical one is 1. A similarity is a rescaled cosine: see `similarity.py`.
    """

    # What words mean.
    word_views: int = 640
    """How many views are compared to find that out."""
    cost_abroad: float = 0.8
    """What a category pays, in error from 0 to 1, for features outside the respect that its lessons
    point to. It is divided by the square of its objects: a few are told apart by chance."""
    selects_freely: bool = False
    """Whether that cost is waived, as in the paper, while the tutor has given no hint."""

    # The training set.
    max_rows: int = 1_536
    """Views and jittered copies in one round. Kernel ridge regression is cubic in it."""
    max_copies: int = 256
    """Jittered copies among those rows."""
    copies_per_object: int = 16
    """Bounds `max_copies` while there are few objects."""
    rows_per_object: int = 20
    """Copies only make the rows up to so many an object: each costs as much as a frame does."""
    least_copies: int = 48
    """So many are made all the same, since they tell most while there are few objects."""
    least_rows: int = 128
    """Nor do they stop short of so many rows in all."""
    refit_growth: float = 1.1
    """A group with no errors is left alone until its views have grown by this factor."""
    safe_lead: float = 0.25
    """A new view is no error if its word's margin is so far above that of every rival."""
    roots_of_colours: bool = False
    """Takes square roots of the colour histogram, for an extractor that has not done so."""

    # Kernel ridge regression.
    kernel_ridge: bool = True
    """Whether its predictions are offered to cLVQ beside the raw features."""
    ridge: float = 0.03
    """lambda, which is added to the diagonal of the kernel matrix."""
    sharpness: float = 7.0
    """s in the kernel `exp(s * (cosine - 1))`."""
    colour_sharpness: float = 1.0
    """s for the colour channel: nearly linear, as a thing of two colours mixes their histograms."""
    max_rank: int = 128
    """The most principal components on which the kernel compares views."""
    rank_per_object: int = 8
    """Bounds `max_rank` while there are few objects."""
    whitening: float = 0.4
    """From 0, which leaves the principal components their variance, to 1, which levels them."""
    instance_suppression: float = 10.0
    """How firmly the kernel ignores what tells apart objects that have the same labels."""

    # cLVQ.
    score_smoothing: float = 0.05
    """Added to a feature's frequencies, so that one seen once does not look specific."""
    candidates: int = 6
    """Raw features that are tried in each step of the forward selection."""
    min_gain: float = 0.002
    """The paper's epsilon: a change stays if it lowers the loss, from 0 to 1, by this much."""
    safe_margin: float = 0.5
    """A view that wins by less is counted as partly wrong."""
    patience: int = 3
    """Steps in a row with no gain, after which a category's training ends."""
    max_features: int = 48
    """Of one category."""
    max_nodes: int = 64
    """Of one category."""

    # The threshold for "none of these".
    max_centres: int = 24
    """k-means centres that a category keeps of its views."""
    max_centre_values: int = 62_000
    """Bounds the numbers in a category's centres together, and so their room in the file."""
    folds: int = 3
    """Of the cross-validation over a category's objects."""
    prior_weight: int = 2
    """The shipped prior counts as much as this many held-out objects."""
    group_weight: int = 1
    """In a category's mean similarity, its group's mean counts as much as this many objects."""
    outlier_share: float = 0.05
    """The share of a category's taught objects that may be too odd to pass its threshold."""
    tolerance: float = 0.8
    """The threshold lies at least this many standard deviations below the members' mean."""
    strictness: float = 0.35
    """Where it lies otherwise, from 0 at the strangers' mean to 1 at the members'."""
    colour_strictness: float = 0.48
    """The same for colours, whose neighbours on the colour circle are far above that mean."""

    # Recognition.
    track_views: int = 24
    """How many of a track's latest views are averaged for an answer."""
    familiarity_weight: float = 0.08
    """The margin that one standard deviation of similarity is worth in ranking categories.

    It can be small with `kernel_ridge`, whose prediction has weighed the whole view already.
    """
    margin_bonus: float = 0.35
    """The deviations that a margin of 1 is worth at the threshold: a clear winner needs less."""
    boldest: float = 1.5
    """The deviations by which a `boldness` of 1 lowers the threshold."""
    min_margin: float = -0.6
    """Below it even the best of a group is absent, since the view is like its negative examples."""
