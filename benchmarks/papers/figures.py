"""What the experiments' figures have in common."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from PIL import Image

FIGURES = Path(__file__).parents[2] / "docs" / "figures"

matplotlib.rcParams.update({"font.size": 9, "axes.spines.top": False, "axes.spines.right": False})


def new_figure(rows, columns, size, **sharing):
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.subplots(rows, columns, **sharing)


def save(figure, name):
    path = FIGURES / f"{name}.png"
    figure.savefig(path, dpi=100)
    with Image.open(path) as image:  # a palette makes it a third of the size
        small = image.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    small.save(path, optimize=True)
    print(f"Drew {path}")
