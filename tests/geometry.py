"""Slow and obvious geometry, as an oracle for the native kind."""

import numpy as np


def blobs(mask, *, diagonal=True):
    """Each component's (x, y) points, in raster order of the first."""
    steps = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if diagonal or not (dx and dy)]
    unseen = {(x, y) for y, x in np.argwhere(mask).tolist()}
    for y, x in np.argwhere(mask).tolist():
        found = [(x, y)] if (x, y) in unseen else []
        unseen -= set(found)
        for px, py in found:
            near = {(px + dx, py + dy) for dx, dy in steps} & unseen
            unseen -= near
            found += near
        if found:
            yield np.array(found, float)


def smallest_sides(points):
    """Try the direction of every pair of points."""
    steps = np.unique((points[:, None] - points).reshape(-1, 2), axis=0)
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    widths, heights = (np.ptp(points @ [np.cos(a), np.sin(a)], axis=0) for a in (angles, angles + np.pi / 2))
    best = np.argmin(widths * heights)
    return widths[best], heights[best]


def sides(quad):
    return np.linalg.norm(quad[1] - quad[0]), np.linalg.norm(quad[3] - quad[0])


def in_own_axes(points, quad):
    axes = (quad[[1, 3]] - quad[0]) / np.array(sides(quad))[:, None]
    return (points - quad[0]) @ axes.T
