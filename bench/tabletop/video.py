"""An mp4 of the camera, with a caption under it."""

import textwrap
from pathlib import Path

import imageio_ffmpeg
from PIL import Image, ImageDraw, ImageFont

from tabletop.frame import HEIGHT, WIDTH
from tabletop.panda import Pixels

# Room for four lines.
SIZE = (WIDTH, HEIGHT + 82)


class Video:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._font = ImageFont.load_default(14)
        self._encoder = imageio_ffmpeg.write_frames(
            str(path), SIZE, fps=5, quality=7, output_params=["-preset", "veryfast", "-threads", "1"]
        )
        self._encoder.send(None)

    def add(self, picture: Pixels, caption: str) -> None:
        canvas = Image.new("RGB", SIZE)
        canvas.paste(Image.fromarray(picture))
        lines = [line for paragraph in caption.splitlines() for line in textwrap.wrap(paragraph, 68)]
        ImageDraw.Draw(canvas).multiline_text((6, HEIGHT + 4), "\n".join(lines), font=self._font)
        self._encoder.send(canvas.tobytes())

    def close(self) -> None:
        self._encoder.close()
