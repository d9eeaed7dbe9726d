"""Takes the README's picture from a demo's report. It needs `chromium` on the PATH.

uncheese demo --no-open
python -m benchmarks.demo_figure studies/demo-1/report.html
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

FIGURE = Path(__file__).parent.parent / "docs" / "figures" / "demo.png"
WIDTH = 1152
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def main(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": WIDTH, "height": 1000}, device_scale_factor=1.5)
        page.goto(report.resolve().as_uri())
        page.locator(".in-view .stage > svg").wait_for()
        box = page.locator(".map").bounding_box()
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 12}
        picture = Image.open(io.BytesIO(page.screenshot(clip=clip)))
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(FIGURE, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
