"""Screenshots with secrets blanked out and references drawn on."""

from collections.abc import Iterable, Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from envs.observation import Element

COLOURS = ("#c2185b", "#1565c0", "#2e7d32", "#6a1b9a", "#d84315", "#00695c")
LABEL_HEIGHT = 13


def annotate(png: bytes, elements: Iterable[Element], secrets: Iterable[Sequence[int]]) -> bytes:
    image = Image.open(BytesIO(png)).convert("RGB")
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(LABEL_HEIGHT - 2)
    for left, top, width, height in secrets:
        draw.rectangle((left, top, left + width, top + height), fill="black")
    for element in elements:
        left, top, width, height = element.box
        if "covered" in element.states or top + height < 0 or left + width < 0:
            continue
        colour = COLOURS[element.ref % len(COLOURS)]
        draw.rectangle((left, top, left + width, top + height), outline=colour)
        label = str(element.ref)
        x, y = max(left, 0), max(top - LABEL_HEIGHT + 2, 0)
        draw.rectangle((x, y, x + font.getlength(label) + 3, y + LABEL_HEIGHT - 1), fill=colour)
        draw.text((x + 2, y), label, fill="white", font=font)
    return _encode(image)


def blank(size: tuple[int, int]) -> bytes:
    return _encode(Image.new("RGB", size, "white"))


def _encode(image: Image.Image) -> bytes:
    output = BytesIO()
    image.save(output, "PNG", compress_level=1)
    return output.getvalue()
