"""Each fused network's multiply-adds a second on one thread."""

import argparse
import math
from functools import partial

import numpy as np
import onnx

import harness
from fleetocr import _native
from fleetocr.inference.network import open_network
from fleetocr.models.registry import choose
from fleetocr.models.store.fetch import locate


def multiply_adds(path, height, width):
    """In the graph's layers that have weights."""
    model = onnx.load(path)
    for dimension, size in zip(
        model.graph.input[0].type.tensor_type.shape.dim, (1, 3, height, width), strict=True
    ):
        dimension.dim_value = size
    del model.graph.value_info[:]
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    shapes = {
        value.name: [size.dim_value for size in value.type.tensor_type.shape.dim]
        for value in graph.value_info
    }
    shapes |= {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    total = 0
    for node in graph.node:
        weights = shapes.get(node.input[1], []) if len(node.input) > 1 else []
        if node.op_type in ("Conv", "ConvTranspose"):
            maps = shapes[node.output[0] if node.op_type == "Conv" else node.input[0]]
            total += math.prod(weights) * math.prod(maps[2:])
        elif node.op_type == "MatMul" and len(weights) == 2:
            total += math.prod(weights) * (width // 8)
    return total


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    harness.prepare()
    rows = []
    for model in map(choose, ("ppocr-small", "ppocr-tiny")):
        for spec, height, width in ((model.detector, 960, 768), (model.recognizer, 48, 960)):
            files, is_detector = locate(spec), spec is model.detector
            takes = (1, 3, None if is_detector else height, None)
            network = open_network(
                files.onnx, files.sha256, takes, (), why_unfused="", device="cpu", threads=1
            )
            image = np.random.default_rng(0).uniform(-1, 1, (height, width, 3)).astype(np.float32)
            (seconds,) = harness.race(
                partial(network.run if is_detector else network.run_ctc, image), rounds=21
            )
            rate = multiply_adds(files.onnx, height, width) / seconds / 1e9
            rows.append([spec.name, f"{width}x{height}", f"{1000 * seconds:.1f} ms", f"{rate:.0f}"])
    harness.print_table(["Network", "Input", "Time", "GMAC/s"], rows)
    print(f"{harness.machine()}, on {_native.active_isa()}")


if __name__ == "__main__":
    main()
