"""Run a model that takes one fixed size on a picture of any size, and bring its mask back to that size.

Usage: fixed_size_model.py MODEL.onnx PICTURE MASK.png
The model takes 1 x 3 x H x W in [0, 1], and gives a mask of 1 x 1 x any size in [0, 1].
"""

import math
import sys

import numpy as np
from PIL import Image

from fleetocr.kernels import pad_hw_end, resize_bilinear
from fleetocr.runtime import Session, extract_array

model, picture, destination = sys.argv[1:]
session = Session(model)
_, _, model_h, model_w = session.inputs[0].shape

# A transposed view: the kernels read it in place.
x = (np.asarray(Image.open(picture).convert("RGB"), np.float32) / 255).transpose(2, 0, 1)[None]
_, _, height, width = x.shape

# Padding to the model's proportions first keeps the picture from being stretched.
padded_h = max(height, math.ceil(width * model_h / model_w))
padded_w = max(width, math.ceil(height * model_w / model_h))
padded = pad_hw_end(x, padded_h - height, padded_w - width, 0.0)

[value] = session.run_values(resize_bilinear(padded, model_h, model_w))
mask = resize_bilinear(extract_array(value, np.float32), padded_h, padded_w)[0, 0, :height, :width]
Image.fromarray((mask * 255).round().astype(np.uint8)).save(destination)
