"""A network behind one interface, whether fused layers or ONNX Runtime run it."""
