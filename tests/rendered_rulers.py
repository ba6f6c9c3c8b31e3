"""Rulers of exactly known pitch, spoilt as real ones are."""

from dataclasses import dataclass

import cv2
import numpy as np

FLAWS = ("none", "stains", "tag", "warp", "break", "cut off")


@dataclass(frozen=True)
class Rendered:
    pixels: np.ndarray
    mm_per_pixel: float
    tick_mm: float

    @property
    def head_px(self):
        return 65 / self.mm_per_pixel

    def error_mm(self, mm_per_pixel):
        return 45 * abs(self.mm_per_pixel / mm_per_pixel - 1)


def render(seed, flaw="none", tick_mm=None, px_per_mm=None):
    rng = np.random.default_rng(seed)
    tick_mm = tick_mm or rng.choice([1, 1, 1, 2, 2, 5, 10])
    px_per_mm = px_per_mm or np.exp(rng.uniform(np.log(3.2), np.log(10)))
    side = round(90 * px_per_mm)
    turn = np.exp(1j * rng.uniform(0, 2 * np.pi))
    rows, columns = np.indices((side, side))
    centre = side * (0.5 + 0.5j) + complex(*rng.uniform(-5, 5, 2)) * px_per_mm
    if flaw == "cut off":
        centre += turn * side * 0.38 / max(abs(turn.real), abs(turn.imag))
    place = (columns + 1j * rows - centre) / (turn * px_per_mm)
    along, across = place.real + 25, place.imag
    if flaw == "warp":
        across = across + 0.5 * np.sin(along / rng.uniform(6, 12) + rng.uniform(0, 6))
    if flaw == "break":
        beyond = along > tick_mm * (round(rng.uniform(18, 32) / tick_mm) + 0.5)
        along = along + beyond * rng.choice([-1, 1]) * rng.uniform(0.22, 0.38)
        across = across + beyond * rng.uniform(-0.5, 0.5)

    def inside(value, low, high):
        """1 within the range, with an edge one pixel soft, so positions stay exact."""
        edges = (np.tanh(1.6 * px_per_mm * (value - edge)) for edge in (low, high))
        return (next(edges) - next(edges)) / 2

    number = np.round(along / tick_mm)
    mm = number * tick_mm
    length = 1.8 + 1.2 * (mm % 10 == 0) + 0.8 * ((mm % 5 == 0) & (tick_mm == 1))
    half = rng.uniform(0.12, 0.22) * min(tick_mm, 2)
    marks = (
        inside(along - mm, -half, half)
        * inside(across, -1, length)
        * (mm >= 0)
        * (mm <= 50)
    )
    grey = 50 + 130 * inside(along, -3, 53) * inside(across, 0, 6) * (1 - 0.85 * marks)
    grey += cv2.resize(
        rng.normal(0, 10, (4, 4)), (side, side), interpolation=cv2.INTER_CUBIC
    )
    if flaw == "stains":
        for spot in rng.uniform(0, 50, 4) + 1j * rng.uniform(0, 3, 4):
            distance = np.abs(along + 1j * across - spot) / rng.uniform(0.3, 1)
            grey -= 90 * np.exp(-(distance**2))
    if flaw == "tag":
        start = rng.uniform(16, 26)
        grey += (230 - grey) * inside(along, start, start + 8) * inside(across, -6, 9)
    grey = cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 0.17 * px_per_mm))
    grey += rng.normal(0, rng.uniform(1, 5), grey.shape)
    grey = 255 - grey if rng.random() < 0.5 else grey
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))]
    jpeg = cv2.imencode(".jpg", grey.clip(0, 255).astype(np.uint8), quality)[1]
    return Rendered(
        cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), 1 / px_per_mm, float(tick_mm)
    )
