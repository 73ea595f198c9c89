"""Runs a plan."""

from collections import deque
from dataclasses import astuple
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import Workers, stop_if_unwanted
from fleetocr.core.arrays import Floats, Mask
from fleetocr.inference.crops import Crops, RareClasses, one_by_one
from fleetocr.inference.fusion import plan as plans

# Fresh pages cost as much as a layer, so workspaces are reused. A larger one than this is given back.
LARGEST_KEPT_WORKSPACE = 96 << 20
# So are the others, once this many runs in a row have needed under a quarter of the largest.
MOST_SMALL_RUNS = 32
# For each thread, at most a tenth of a second. Between batches a read can be stopped, or get more threads.
COLUMNS_AT_ONCE = 10_000


def new_workspace(size: int) -> NDArray[np.uint8]:
    """With room to spare, which costs nothing until a larger input touches it and need not start afresh."""
    return np.empty(max(size, min(2 * size, LARGEST_KEPT_WORKSPACE)), np.uint8)


def native_matrix(matrix: plans.Matrix) -> _native.Matrix:
    return _native.Matrix(**vars(matrix))


def native_layers(plan: plans.Plan) -> _native.Network:
    network = _native.Network(plan.input_channels)
    at = {plans.INPUT: network.INPUT}
    for index, layer in enumerate(plan.layers):
        match layer:
            case plans.Convolution(source, window, chain, residual, addend):
                made = network.add_convolution(
                    at[source],
                    _native.Window(**vars(window)),
                    [native_matrix(matrix) for matrix in chain],
                    None if residual is None else at[residual],
                    None if addend is None else at[addend],
                )
            case plans.Winograd(source, parts):
                made = network.add_winograd(at[source], [native_matrix(matrix) for matrix in parts])
            case plans.Depthwise(source, window, taps):
                made = network.add_depthwise(at[source], _native.Window(**vars(window)), native_matrix(taps))
            case plans.Normalize(source, gains, epsilon):
                made = network.add_normalize(at[source], native_matrix(gains), epsilon)
            case plans.Attention(source, heads):
                made = network.add_attention(at[source], heads)
            case plans.Pool(source, window, average):
                made = network.add_pool(at[source], _native.Window(**vars(window)), average)
            case plans.GlobalAverage(source):
                made = network.add_global_average(at[source])
            case plans.Merge(terms):
                made = network.add_merge(
                    [
                        (at[source], None if gate is None else at[gate], zoom, first_channel)
                        for source, gate, zoom, first_channel in map(astuple, terms)
                    ]
                )
            case plans.EnlargeTwice(source):
                made = network.add_enlarge_twice(at[source])
            case plans.DepthToSpace(source, zoom, trim):
                made = network.add_depth_to_space(at[source], zoom, trim)
            case _:
                assert_never(layer)
        at[index] = made
    return network


class FusedNetwork:
    """Many threads may run one at once. Its results do not depend on `threads`."""

    def __init__(self, plan: plans.Plan) -> None:
        self._channels = plan.input_channels
        self._layers = native_layers(plan)
        self._remainder = None
        if plan.remainder is not None:
            from fleetocr.runtime import Session

            self._remainder = Session(plan.remainder.tobytes(), threads=1)
        self._head = None if plan.head is None else native_matrix(plan.head)
        self._workspaces: deque[NDArray[np.uint8]] = deque()
        self._small_runs = self._largest_kept = 0

    @property
    def path(self) -> str:
        return f"fused int8 layers ({_native.active_isa()})"

    def canvas(self, height: int, width: int) -> Floats:
        return np.empty((height, width, self._channels), np.float32)

    def run(self, image: Floats, threads: int = 1) -> Floats:
        """From H x W x C to the model's output for a batch of one, or to the input of its head."""
        height, width, _ = image.shape
        schedule = _native.Schedule(self._layers, height, width, threads)
        workspace = self._take_workspace(schedule.workspace_bytes)
        maps = schedule.run(image, workspace, stop_if_unwanted)[None]
        if workspace.nbytes <= LARGEST_KEPT_WORKSPACE:
            self._workspaces.append(workspace)
            self._largest_kept = max(self._largest_kept, schedule.workspace_bytes)
        if self._remainder is None:
            return maps.transpose(0, 3, 1, 2) if self._head is None else maps[:, 0]
        output: Floats = self._remainder.run(maps)[0]
        return output

    def run_ctc(self, image: Floats, allowed: Mask | None = None, threads: int = 1) -> Floats:
        """The rows of `ctc.Frames`."""
        assert self._head is not None
        return _native.CtcHead(self._head, allowed).run(self.run(image, threads)[0], threads)

    def read_crops(
        self, crops: Crops, allowed: Mask | None, *, workers: Workers, rare: RareClasses
    ) -> list[Floats]:
        if self._head is None or self._remainder is not None:
            return one_by_one(self, crops, allowed, workers)
        head, (pixels, quads, widths, form) = _native.CtcHead(self._head, allowed, rare), crops
        # Starting with the widest lets the threads finish together.
        waiting = sorted(range(len(widths)), key=widths.__getitem__)
        frames: dict[int, Floats] = {}
        while waiting:
            with workers.borrow() as threads:
                batch, columns = [], 0
                while waiting and columns < threads * COLUMNS_AT_ONCE:
                    batch.append(waiting.pop())
                    columns += widths[batch[-1]]
                read = _native.read_crops(
                    self._layers, head, pixels, quads[batch], [widths[at] for at in batch], form, threads
                )
            frames.update(zip(batch, read, strict=True))
        return [frames[at] for at in range(len(widths))]

    def _take_workspace(self, size: int) -> NDArray[np.uint8]:
        try:
            workspace = self._workspaces.pop()
        except IndexError:
            return new_workspace(size)
        self._small_runs = self._small_runs + 1 if 4 * size < self._largest_kept else 0
        if self._small_runs > MOST_SMALL_RUNS:
            self._workspaces.clear()
            self._small_runs = self._largest_kept = 0
        elif workspace.nbytes >= size:
            return workspace
        return new_workspace(size)
