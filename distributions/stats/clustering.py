"""Puts similar distributions next to each other."""

import numpy as np
from msgspec import Struct

# More rows than this cannot be labelled in one figure.
MAX_ROWS = 50


class Branch(Struct):
    """A join in a tree, at a `height`. Its two ends are at these `places` among the groups, and these `heights`."""

    places: list[float]
    heights: list[float]
    height: float


def clustered(shares: np.ndarray) -> tuple[list[list[int]], list[Branch]]:
    """Groups of rows in the order of their tree, each with its most typical row first, and that tree's branches.

    Up to `MAX_ROWS`, each row is a group of its own. The tree is average linkage on Euclidean distances between the
    groups' means.
    """
    from scipy.cluster.hierarchy import dendrogram, linkage

    groups = _similar(shares) if len(shares) > MAX_ROWS else [[row] for row in range(len(shares))]
    if len(groups) < 2:
        return groups, []
    means = np.array([shares[group].mean(axis=0) for group in groups])
    tree = dendrogram(linkage(means, "average", optimal_ordering=True), no_plot=True)
    # scipy puts the leaves at 5, 15, 25 and so on.
    branches = [
        Branch([(x[0] - 5) / 10, (x[3] - 5) / 10], [float(y[0]), float(y[3])], float(y[1]))
        for x, y in zip(tree["icoord"], tree["dcoord"], strict=True)
    ]
    return [groups[leaf] for leaf in tree["leaves"]], branches


def _similar(shares: np.ndarray) -> list[list[int]]:
    """Groups similar rows by k-means, started from rows far apart so that an outlier keeps a group to itself."""
    from scipy.cluster.vq import kmeans, vq

    starts, gaps = [0], np.linalg.norm(shares - shares[0], axis=1)
    while len(starts) < MAX_ROWS and gaps.any():
        starts.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(shares - shares[starts[-1]], axis=1))
    nearest, distances = vq(shares, kmeans(shares, shares[starts], thresh=1e-4)[0])
    order = distances.argsort(kind="stable")
    return [order[nearest[order] == group].tolist() for group in np.unique(nearest)]
