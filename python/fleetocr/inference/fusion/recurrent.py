"""LSTMs to ONNX Runtime's dynamically quantised form, whose weights fit in cache from frame to frame."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

# ORT's AVX2 kernel adds pairs of products in 16 bits, which weights of 8 bits could overflow.
LARGEST_WEIGHT = 64
# X, W, R, B, sequence_lens, initial_h, initial_c and P.
LSTM_INPUTS = 8


def quantize_lstms(model: onnx.ModelProto) -> None:
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    lstms = [
        node for node in model.graph.node if node.op_type == "LSTM" and {*node.input[1:3]} <= constants.keys()
    ]
    for node in lstms:
        node.op_type, node.domain = "DynamicQuantizeLSTM", "com.microsoft"
        node.input.extend([""] * (LSTM_INPUTS - len(node.input)))
        for name in node.input[1:3]:
            weights = numpy_helper.to_array(constants[name]).transpose(0, 2, 1)
            scales = np.maximum(np.abs(weights).max(axis=1) / LARGEST_WEIGHT, np.float32(1e-12))
            codes = np.rint(weights / scales[:, None]).astype(np.int8)
            constants[name].CopyFrom(numpy_helper.from_array(codes, name))
            for role, values in (("scales", scales), ("zeros", np.zeros(scales.shape, np.int8))):
                node.input.append(f"{name}_{role}")
                model.graph.initializer.append(numpy_helper.from_array(values, node.input[-1]))
    if lstms:
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
