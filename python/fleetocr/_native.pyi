from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats

def supported_isas() -> list[str]: ...
def active_isa() -> str: ...
def use_isa(name: str) -> None: ...
def prepare_to_throw() -> None: ...
def stop_workers() -> None: ...

# Buffers
def view_memory(
    address: int, shape: Sequence[int], dtype: np.dtype[Any], owner: object, writable: bool
) -> NDArray[Any]: ...
def never_free(value: object, /) -> None: ...

# Image

# The pad, the resize and prepare_image of fleetocr.kernels. They check their own arguments.
def plane_kernels(
    most_threads: int, thread_count: Callable[[int | None], int], /
) -> tuple[Callable[..., Floats], Callable[..., Floats], Callable[..., Floats]]: ...
def resize_normalize(
    pixels: NDArray[np.uint8],
    out: NDArray[np.float32],
    scale: Sequence[float],
    offset: Sequence[float],
    *,
    bgr: bool = False,
    area: bool = True,
    threads: int = 1,
) -> None: ...
def warp_normalize(
    pixels: NDArray[np.uint8],
    quad: NDArray[np.float32],
    out: NDArray[np.float32],
    scale: Sequence[float],
    offset: Sequence[float],
    *,
    bgr: bool = False,
) -> None: ...
def unfilter_rows(filtered: bytearray, out: NDArray[np.uint8], first: int, count: int) -> None: ...

# Changes between frames
CHANGE_CELL: tuple[int, int]

def refresh_frame(pixels: NDArray[np.uint8], frame: NDArray[np.uint8]) -> bool: ...
def measure_cells(
    frame: NDArray[np.uint8], reference: NDArray[np.uint8] | None = None, x: int = 0, y: int = 0
) -> NDArray[np.uint8]: ...
def copy_cells(
    source: NDArray[np.uint8], frame: NDArray[np.uint8], chosen: NDArray[np.bool_], x: int = 0, y: int = 0
) -> None: ...

# Text
CELL_SIDE: int
BENDS: int
LEADER_COLUMNS_PER_HEIGHT: int

def survey_ink(
    pixels: NDArray[np.uint8], threads: int, *, blurred: bool = False
) -> tuple[NDArray[np.uint8], Floats]: ...
def find_rules(
    pixels: NDArray[np.uint8],
    *,
    spacing: int,
    contrast: int,
    across: int,
    down: int,
    slope: float,
    solid: bool = True,
) -> Floats: ...
def measure_type(pixels: NDArray[np.uint8], quads: Floats) -> Floats: ...
def proofread(
    pixels: NDArray[np.uint8], quads: Floats, texts: Sequence[str], table: Floats, barred: str, threads: int
) -> tuple[dict[int, tuple[str, Floats]], Floats, Floats, NDArray[np.bool_], Floats]: ...
def doubtful_passages(
    texts: Sequence[str],
    table: Floats,
    is_chinese: NDArray[np.bool_],
    aspects: Floats,
    missed_at_ends: Sequence[float],
    *,
    frames_per_height: float,
    likely_space: float,
    unfamiliar: NDArray[np.bool_],
) -> list[tuple[int, int, int, bool]]: ...
def covering(quads: Floats, points: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]: ...
def quad_sizes(quads: Floats) -> tuple[Floats, Floats]: ...
def plan_looks(boxes: Floats, overhead: float) -> Floats: ...
def find_leaders(
    pixels: NDArray[np.uint8], quads: Floats, widths: Sequence[int], threads: int
) -> list[tuple[int, list[tuple[int, int]], NDArray[np.intc], list[float]]]: ...
def sample_lines(
    pixels: NDArray[np.uint8], quads: Floats, widths: Sequence[int], rows: int, threads: int
) -> Floats: ...
def comb_cells(pixels: NDArray[np.uint8], quad: Floats) -> Floats: ...
def line_boxes(
    heat: NDArray[np.float32] | NDArray[np.uint8],
    *,
    threshold: float,
    min_score: float,
    unclip: float | None = None,
    threads: int = 1,
) -> tuple[Floats, Floats, Floats]: ...
def word_boxes(
    heat: NDArray[np.float32], *, threshold: float, link_threshold: float, min_score: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
def summarize_frames(
    probabilities: Floats, allowed: NDArray[np.bool_] | None, space_class: int
) -> Floats: ...
def collapse_frames(
    frames: Sequence[Floats], frame_widths: Sequence[float], spellings: NDArray[np.uint32], *, strip: bool
) -> list[tuple[str, float, Floats, float]]: ...

# PDF
def call_each(
    function: int, count: int, arguments: Sequence[int | Sequence[int]], returns_pointer: bool
) -> list[int]: ...
def judge_glyphs(
    with_them: NDArray[np.uint8],
    without_them: NDArray[np.uint8],
    boxes: NDArray[np.float64],
    solid: NDArray[np.bool_],
) -> NDArray[np.uint8]: ...

# Layers
NARROW_RUN: int
WEIGHT_BUDGET: int

def round_run(weights: Floats, owed: Floats, spread: Floats) -> Floats: ...

class Matrix:
    def __init__(
        self,
        values: Floats | NDArray[np.int8],
        scales: Floats | None,
        bias: Floats,
        activation: str,
        low: float,
        high: float,
        gain: float,
        offset: float,
    ) -> None: ...

class Window:
    def __init__(self, size: list[int], stride: list[int], dilation: list[int], pads: list[int]) -> None: ...

class Network:
    INPUT: int
    def __init__(self, input_channels: int) -> None: ...
    def add_convolution(
        self, source: int, window: Window, chain: list[Matrix], residual: int | None, addend: int | None
    ) -> int: ...
    def add_winograd(self, source: int, parts: list[Matrix]) -> int: ...
    def add_depthwise(self, source: int, window: Window, taps: Matrix) -> int: ...
    def add_normalize(self, source: int, gains: Matrix, epsilon: float) -> int: ...
    def add_attention(self, source: int, heads: int) -> int: ...
    def add_pool(self, source: int, window: Window, average: bool) -> int: ...
    def add_global_average(self, source: int) -> int: ...
    def add_merge(self, terms: list[tuple[int, int | None, int, int]]) -> int: ...
    def add_enlarge_twice(self, source: int) -> int: ...
    def add_depth_to_space(self, source: int, zoom: int, trim: int) -> int: ...

class Schedule:
    def __init__(self, network: Network, height: int, width: int, threads: int) -> None: ...
    @property
    def workspace_bytes(self) -> int: ...
    def run(self, input: Floats, workspace: NDArray[np.uint8], poll: Callable[[], None]) -> Floats: ...

class CtcHead:
    def __init__(
        self, projection: Matrix, allowed: NDArray[np.bool_] | None, rare: tuple[int, int, int, float] = ...
    ) -> None: ...
    def run(self, features: Floats, threads: int) -> Floats: ...

def read_crops(
    network: Network,
    head: CtcHead,
    pixels: NDArray[np.uint8],
    quads: Floats,
    widths: Sequence[int],
    form: tuple[int, int, float, float],
    threads: int,
) -> list[Floats]: ...
