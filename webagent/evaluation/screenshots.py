"""An episode's screenshots, made small enough for hundreds of episodes to share one file."""

import asyncio
from io import BytesIO

from PIL import Image, ImageChops

from envs import BrowserEnv

WIDEST = 800
MARGIN = 8
QUALITY = 50


class Album:
    def __init__(self) -> None:
        self.pictures: list[bytes | None] = []
        """None stands for a page that looks as it did before."""
        self._last = b""

    async def add(self, env: BrowserEnv) -> None:
        png = await env.screenshot()
        self.pictures.append(None if png == self._last else await asyncio.to_thread(_shrunk, png))
        self._last = png


def _shrunk(png: bytes) -> bytes:
    """As WebP, without the blank space to the right of and below a small page."""
    image = Image.open(BytesIO(png)).convert("RGB")
    blank = Image.new("RGB", image.size, image.getpixel((image.width - 1, image.height - 1)))
    *_, right, bottom = ImageChops.difference(image, blank).getbbox() or (0, 0)
    image = image.crop((0, 0, min(right + MARGIN, image.width), min(bottom + MARGIN, image.height)))
    image.thumbnail((WIDEST, WIDEST))
    output = BytesIO()
    image.save(output, "WEBP", quality=QUALITY, method=2)
    return output.getvalue()
