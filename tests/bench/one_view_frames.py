"""Makes frames of one view for one_view.py. It needs OpenCV.

usage: one_view_frames.py KIND COUNT VIEW OTHER OUT

VIEW and OTHER are photos of one size, and a piece of OTHER is the thing that moves. The frames are named so
that they sort just after VIEW. Fewer frames are the first of more.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

KIND, COUNT, VIEW, OTHER, OUT = sys.argv[1], int(sys.argv[2]), *map(Path, sys.argv[3:])
NOISE = 2
# How far a hovering drone usually is from its place: in pixels across and down, degrees, and as a scale.
SWAY = np.array([12, 12, 1.5, 0.015])
# How much of that is left in the next frame.
INERTIA = 0.95

cv2.setNumThreads(1)
random = np.random.default_rng(1)
view, other = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in (VIEW, OTHER))
height, width = view.shape
thing = other[:height // 3, :width // 5]
offset = np.zeros(4)
# Each frame takes a stretch of it, which is faster than drawing its own.
noise = np.rint(NOISE * random.standard_normal(16 * view.size)).astype(np.int16)

for number in range(COUNT):
    frame = view.copy()
    if KIND == "passer-by":
        top, left = random.integers(np.subtract(view.shape, thing.shape))
        frame[top:top + thing.shape[0], left:left + thing.shape[1]] = thing
    if KIND == "hovering":
        offset = INERTIA * offset + np.sqrt(1 - INERTIA**2) * SWAY * random.standard_normal(4)
        move = cv2.getRotationMatrix2D((width / 2, height / 2), offset[2], 1.15 + offset[3])
        move[:, 2] += offset[:2]
        frame = cv2.warpAffine(view, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    noisy = frame + noise[random.integers(noise.size - view.size):][:view.size].reshape(view.shape)
    cv2.imwrite(str(OUT / f"{VIEW.stem}x{number:05}.jpg"), np.clip(noisy, 0, 255).astype(np.uint8))
