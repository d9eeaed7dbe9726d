"""Reads the paint of a map from a page."""

import base64
import io

import numpy as np
from PIL import Image


def pixels_of(page):
    url = page.locator(".paint").get_attribute("href")
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def paint_of(page):
    """The share that each cell of the picture is painted for, from the left and the bottom."""
    return pixels_of(page)[..., 3].T / 230
