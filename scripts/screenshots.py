"""Renews the pictures in assets/ from the real program, most in tmux: screenshots.py [OPMD].

Needs tmux, the DejaVu Sans Mono font, and the Python packages pillow and pyte.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
WIDTH, HEIGHT, MARGIN = 10, 20, 12
INK, PAPER = "#d8dce2", "#14161b"
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 16.5) for weight in ("", "-Bold")]

# The arguments, the size of the terminal, and the keys.
SHOTS = {
    "browser": ("assets/demo E/z", (160, 44), ["x"]),
    "particles": ("assets/demo electrons", (120, 32), []),
    "small": ("assets/demo rho", (80, 24), ["a", "Enter"]),
}


def capture(command: str, size: tuple[int, int], keys: list[str], pause: float = 1.0) -> str:
    """The screen, with its colours, after the keys."""
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

        def tmux(*arguments: str) -> str:
            line = ["tmux", "-u", "-S", f"{home}/socket", *arguments]
            return subprocess.check_output(line, cwd=ROOT, env=environment, text=True)

        tmux("new", "-d", "-x", str(size[0]), "-y", str(size[1]), f"{command}; read _")
        try:
            for key in keys:
                time.sleep(pause)
                tmux("send-keys", key)
            time.sleep(2 * pause)
            return tmux("capture-pane", "-peN")
        finally:
            tmux("kill-server")


def colour(name: str, default: str) -> str:
    return default if name == "default" else f"#{name}"


def draw_symbol(
    draw: ImageDraw.ImageDraw, x: int, y: int, symbol: str, ink: str, bold: bool
) -> None:
    """Blocks and braille are drawn as terminals draw them: to fit the cell, not from the font."""
    code, right, bottom = ord(symbol[0]), x + WIDTH - 1, y + HEIGHT - 1
    if symbol == "▀":
        draw.rectangle((x, y, right, y + HEIGHT // 2 - 1), ink)
    elif "▁" <= symbol <= "█":
        draw.rectangle((x, y + HEIGHT - (code - 0x2580) * HEIGHT // 8, right, bottom), ink)
    elif "⠀" <= symbol <= "⣿":
        for bit, (column, row) in enumerate(
            [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
        ):
            if code >> bit & 1:
                left, top = x + 1 + column * WIDTH // 2, y + 1 + row * HEIGHT // 4
                draw.rectangle((left, top, left + 2, top + 2), ink)
    else:
        draw.text((x, y), symbol, ink, FONTS[bold])


def render(text: str, size: tuple[int, int]) -> Image.Image:
    screen = pyte.Screen(*size)
    pyte.Stream(screen).feed(text.removesuffix("\n").replace("\n", "\r\n"))
    image = Image.new("RGB", (size[0] * WIDTH + 2 * MARGIN, size[1] * HEIGHT + 2 * MARGIN), PAPER)
    draw = ImageDraw.Draw(image)
    for row in range(size[1]):
        for column in range(size[0]):
            cell, x, y = screen.buffer[row][column], MARGIN + column * WIDTH, MARGIN + row * HEIGHT
            ink, paper = colour(cell.fg, INK), colour(cell.bg, PAPER)
            if cell.reverse:
                ink, paper = paper, ink
            draw.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), paper)
            draw_symbol(draw, x, y, cell.data or " ", ink, cell.bold)
    return image


def main() -> None:
    opmd = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/opmd").resolve()
    for name, (arguments, size, keys) in SHOTS.items():
        render(capture(f"{opmd} {arguments}", size, keys), size).save(
            ROOT / f"assets/{name}.png", optimize=True
        )
    figure = "plot assets/demo rho --over laser --over beam --size 1120x640 -o assets/layers.png"
    subprocess.run([opmd, *figure.split()], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
