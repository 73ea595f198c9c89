"""Small ONNX models for tests."""

import onnx
from onnx import helper


def tensor(name, element=onnx.TensorProto.FLOAT, shape=("n",)):
    return helper.make_tensor_value_info(name, element, shape)


def model(nodes, inputs, outputs, initializers=(), opset=21):
    graph = helper.make_graph(nodes, "test", inputs, outputs, initializers)
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])


def one_node(operator, inputs, output, initializers=(), **attributes):
    names = [value.name for value in (*inputs, *initializers)]
    node = helper.make_node(operator, names, [output.name], **attributes)
    return model([node], inputs, [output], initializers).SerializeToString()


def identity(element=onnx.TensorProto.FLOAT, shape=("n",)):
    return one_node("Identity", [tensor("x", element, shape)], tensor("y", element, shape))


def subtraction():
    """`b`, a row of three, from each row of `a`."""
    return one_node("Sub", [tensor("a", shape=["n", 3]), tensor("b", shape=[3])], tensor("y", shape=["n", 3]))


def resize():
    """Takes `x` and the `sizes` of the result."""
    node = helper.make_node(
        "Resize", ["x", "", "", "sizes"], ["y"], mode="linear", coordinate_transformation_mode="half_pixel"
    )
    inputs = [tensor("x", shape=[None] * 4), tensor("sizes", onnx.TensorProto.INT64, [4])]
    return model([node], inputs, [tensor("y", shape=[None] * 4)]).SerializeToString()
