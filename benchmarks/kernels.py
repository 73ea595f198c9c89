"""Times the kernels and the Session beside OpenCV, numpy, ONNX Runtime and a plain copy of as many bytes."""

import statistics
import time
from functools import partial

import cv2
import numpy as np

import harness
from fleetocr import _native
from fleetocr.concurrency.cores import thread_count
from fleetocr.kernels import pad_hw_end, prepare_image, resize_bilinear
from fleetocr.runtime import Session, extract_array

# isort: split
# The harness has put tests/ on the path.
import onnxruntime as ort  # after fleetocr, which turns its telemetry off

import graphs
from oracles import resize_with_numpy

ROUNDS = 9
RIVALS = ("OpenCV", "ORT", "numpy")


def race(calls):
    """Seconds a call, as the median over rounds in which the rivals take turns."""
    times = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            if times[name] and times[name][-1] > 0.01 and len(times[name]) > 2:
                continue
            call()
            count, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < 0.015:
                call()
                count += 1
            times[name].append(elapsed / count)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def floor(x, out):
    """One thread's memcpy, moving as many bytes as a kernel must read and write."""
    source, target = np.ones((2, (x.nbytes + out.nbytes) // 2), np.uint8)
    return partial(memoryview(target).__setitem__, slice(None), memoryview(source))


def resize_rivals(x, height, width, threads):
    out = np.ones((*x.shape[:2], height, width), np.float32)
    planes = [(x[index], out[index]) for index in np.ndindex(x.shape[:2])]
    session, sizes = Session(graphs.resize(), threads=threads), np.array(out.shape)
    return {
        "fleetocr": lambda: resize_bilinear(x, height, width, out=out, threads=threads),
        # An output row reads two source rows at most.
        "floor": floor(x[:, :, : 2 * height], out),
        "OpenCV": lambda: [cv2.resize(source, (width, height), target) for source, target in planes],
        "ORT": lambda: session.run(x, sizes),
        "numpy": lambda: resize_with_numpy(x, height, width, np.float32),
    }


def pad_rivals(x, pad, threads):
    out = pad_hw_end(x, pad, pad, 1)
    return {
        "fleetocr": lambda: pad_hw_end(x, pad, pad, 1, out=out, threads=threads),
        "floor": floor(x, out),
        "OpenCV": lambda: cv2.copyMakeBorder(x[0, 0], 0, pad, 0, pad, cv2.BORDER_CONSTANT, out[0, 0], 1),
        "numpy": lambda: np.pad(x, [(0, 0), (0, 0), (0, pad), (0, pad)], constant_values=1),
    }


def table_row(label, seconds):
    ours = seconds["fleetocr"]
    gains = [f"{seconds[name] / ours:.2f}x" if name in seconds else "" for name in RIVALS]
    return [label, f"{ours * 1e3:.3f}", f"{ours / seconds['floor']:.2f}", *gains]


def time_kernels(threads):
    def noise(*shape):
        return np.random.default_rng(0).random(shape, np.float32)

    square = noise(1, 1, 2048, 2048)
    cases = {
        "2048x2048 to 1024x1024": (square, 1024, 1024),
        "1500x1500 window to 1654x2339": (square[..., 100:1600, 200:1700], 1654, 2339),
        "1500x1500 every other pixel to 1654x2339": (noise(1, 1, 3000, 3000)[..., ::2, ::2], 1654, 2339),
        "2048x2048 to 800x600": (square, 800, 600),
        "37x411 to 64x711": (noise(1, 1, 37, 411), 64, 711),
        "4x3x480x640 to 736x960": (noise(4, 3, 480, 640), 736, 960),
        "1901x2203 to 733x1009": (noise(1, 1, 1901, 2203), 733, 1009),
        "895x1198 window to 1411x1999": (square[..., 7:902, 13:1211], 1411, 1999),
        "29x613 to 48x1015": (noise(1, 1, 29, 613), 48, 1015),
        "3x300x400 to 224x224": (noise(1, 3, 300, 400), 224, 224),
        "333x517 to 301x467": (noise(1, 1, 333, 517), 301, 467),
        "97x1203 to 48x595": (noise(1, 1, 97, 1203), 48, 595),
        "211x157 to 640x480": (noise(1, 1, 211, 157), 640, 480),
        "120x900 to 360x300": (noise(1, 1, 120, 900), 360, 300),
        "700x150 to 250x450": (noise(1, 1, 700, 150), 250, 450),
        "350x277 to 144x120": (noise(1, 1, 350, 277), 144, 120),
        "256x256 to 1024x1024": (noise(1, 1, 256, 256), 1024, 1024),
    }
    cv2.setNumThreads(threads)
    resizes = {f"Resize {label}": race(resize_rivals(*case, threads)) for label, case in cases.items()}
    results = resizes | {"Pad 2048x2048 by 200, 200": race(pad_rivals(square, 200, threads))}
    header = [f"Threads: {threads}", "ms", "Times the floor", *(f"Over {name}" for name in RIVALS)]
    harness.print_table(header, [table_row(*result) for result in results.items()])
    above_floor = [times for times in resizes.values() if times["fleetocr"] > 1.2 * times["floor"]]
    for label, group in ("all resizes", resizes.values()), ("those over 1.2x the floor", above_floor):
        if gains := [times["OpenCV"] / times["fleetocr"] for times in group]:
            print(f"Geometric mean over OpenCV, {label}: {statistics.geometric_mean(gains):.2f}x\n")


def time_random_resizes(count=60):
    """On one thread. Memory limits a case if twice the speed of OpenCV would beat the floor."""
    random, groups = np.random.default_rng(2026), {"Not limited": [], "Limited": []}
    cv2.setNumThreads(1)
    for sides in np.geomspace(48, 1600, 1000)[random.integers(0, 1000, (count, 4))].astype(int).tolist():
        calls = resize_rivals(random.random((1, 1, *sides[:2]), np.float32), *sides[2:], 1)
        times = race({name: calls[name] for name in ("fleetocr", "floor", "OpenCV")})
        groups["Limited" if times["OpenCV"] < 2 * times["floor"] else "Not limited"].append(times)
    rows = []
    for label, group in groups.items():
        if gains := [times["OpenCV"] / times["fleetocr"] for times in group]:
            floors = statistics.geometric_mean(times["fleetocr"] / times["floor"] for times in group)
            figures = f"{floors:.2f}", f"{statistics.geometric_mean(gains):.2f}x", f"{min(gains):.2f}x"
            rows.append(
                [f"{label} by memory", str(len(group)), *figures, str(sum(gain >= 2 for gain in gains))]
            )
    header = ["Random shapes", "Cases", "Times the floor", "Over OpenCV", "Least", "Cases at 2x or more"]
    harness.print_table(header, rows)


def race_prepare(threads):
    """Each allocates its result, and swaps red and blue. OpenCV has one `std` for all channels."""
    cases = [
        ((1080, 1920, 3), (640, 640)),
        ((1080, 1920, 3), (540, 960)),
        ((1080, 1920, 3), (1080, 1920)),
        ((2160, 3840, 3), (224, 224)),
        ((480, 640, 3), (736, 960)),
        ((375, 500, 3), (224, 224)),
        ((29, 613, 3), (48, 1015)),
        ((1080, 1920, 4), (416, 736)),
        ((1754, 1240, 1), (960, 672)),
    ]
    cv2.setNumThreads(threads)
    for shape, (height, width) in cases:
        pixels, bgr = np.random.default_rng(0).integers(0, 256, shape, np.uint8), shape[2] > 1
        calls = {
            "fleetocr": partial(
                prepare_image, pixels, height, width, mean=0.5, std=0.5, bgr=bgr, threads=threads
            ),
            "OpenCV": partial(
                cv2.dnn.blobFromImage, pixels, 2 / 255, (width, height), [127.5] * shape[2], bgr
            ),
        }
        yield f"{'x'.join(map(str, shape))} to {height}x{width}", race(calls)


def prepare_gains():
    """Over OpenCV in each case, by the count of threads."""
    return {
        threads: [times["OpenCV"] / times["fleetocr"] for _, times in race_prepare(threads)]
        for threads in sorted({1, thread_count(None)})
    }


def time_prepare(threads):
    rows = [
        [label, f"{times['fleetocr'] * 1e3:.3f}", f"{times['OpenCV'] / times['fleetocr']:.2f}x"]
        for label, times in race_prepare(threads)
    ]
    harness.print_table([f"prepare_image, threads: {threads}", "ms", "Over blobFromImage"], rows)


def time_session():
    model = graphs.one_node("Relu", [graphs.tensor("x")], graphs.tensor("y"))
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session, bare, x = (
        Session(model, threads=1),
        ort.InferenceSession(model, options),
        np.ones(256, np.float32),
    )
    [small], [large] = session.run_values(x), session.run_values(np.zeros(1 << 28, np.float32))
    calls = {
        "Bare ORT, one node": lambda: bare.run(["y"], {"x": x}),
        "Session.run, by position": lambda: session.run(x),
        "Session.run, by name": lambda: session.run({"x": x}),
        "extract_array, 1 KB": lambda: extract_array(small),
        "extract_array, 1 GB": lambda: extract_array(large),
    }
    rows = [[label, f"{seconds * 1e6:.1f}"] for label, seconds in race(calls).items()]
    harness.print_table(["Call", "Microseconds"], rows)


if __name__ == "__main__":
    print(f"{harness.machine()}, on {_native.active_isa()}, OpenCV {cv2.__version__}, numpy {np.__version__}")
    for count in sorted({1, thread_count(None)}):
        time_kernels(count)
        time_prepare(count)
    time_random_resizes()
    time_session()
