"""A convolutional backbone in 8-bit integers, which ONNX Runtime computes on a CPU."""
