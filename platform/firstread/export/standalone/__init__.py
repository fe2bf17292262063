"""A model as one ONNX file, which runs without firstread.

The file prepares its own pixels. So `bars` and `preparation` say again, in tensor operations whose shapes do not
depend on the pixels, what `images.load_film` does with Pillow. A test holds the two equal.
"""
