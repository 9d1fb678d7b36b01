"""Tiling textures and the icon, as PNG."""

import math
import random
import struct
import zlib


def png_of(chunks):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*it) for it in [*chunks, (b"IEND", b"")])


def png(size, pixel, channels=3):
    def row(y):
        return bytes(max(0, min(255, round(c))) for x in range(size) for c in pixel((x + 0.5) / size, (y + 0.5) / size))

    header = struct.pack(">IIBBBBB", size, size, 8, 2 if channels == 3 else 6, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row(y) for y in range(size)), 9)
    return png_of([(b"IHDR", header), (b"IDAT", data)])


_random = random.Random(7)
_LATTICE = [[_random.random() for _ in range(64)] for _ in range(64)]


def noise(u, v, across, down):
    """Smooth values from 0 to 1 that repeat at the texture's edges."""
    x, y = u * across, v * down
    i, j = int(x), int(y)
    s, t = (f * f * (3 - 2 * f) for f in (x - i, y - j))
    at = lambda a, b: _LATTICE[b % down][a % across]
    return (at(i, j) * (1 - s) + at(i + 1, j) * s) * (1 - t) + (at(i, j + 1) * (1 - s) + at(i + 1, j + 1) * s) * t


def masonry_pixel(across, down, warm, cool, mortar):
    def pixel(u, v):
        row = int(v * down)
        x = u * across + 0.5 * (row % 2)
        edge = min(min(x % 1, 1 - x % 1) / across, min(v * down % 1, 1 - v * down % 1) / down)
        own = _LATTICE[row][int(x) % across]
        shade = (0.88 + 0.14 * noise(u, v, 8, 8) + 0.08 * noise(u, v, 32, 32)) * min(1, 0.86 + edge * 9)
        stone = [(a + (b - a) * own) * shade for a, b in zip(warm, cool)]
        inside = max(0, min(1, (edge - 0.003) * 260))
        return [m + (s - m) * inside for m, s in zip(mortar, stone)]

    return pixel


def masonry(*pattern):
    return png(256, masonry_pixel(*pattern))


def wood():
    def pixel(u, v):
        plank = int(u * 5)
        gap = min(1, 0.45 + min(u * 5 % 1, 1 - u * 5 % 1) * 12)
        shade = (0.74 + 0.2 * _LATTICE[3][plank] + 0.2 * noise(u, (v + plank * 0.37) % 1, 60, 3)) * gap
        return [c * shade for c in (196, 142, 88)]

    return png(128, pixel)


def icon():
    """A cube in three agents' colours, on a dark tile."""

    def sample(x, y):
        if math.hypot(max(abs(x) - 0.3, 0), max(abs(y) - 0.3, 0)) > 0.17:
            return (24, 27, 34, 0)
        side, rise = abs(x), abs(x) * math.tan(math.pi / 6)
        if side > 0.29 or abs(y) > 0.335 - rise or abs(y + rise) < 0.012 or (y > 0 and side < 0.01):
            return (24, 27, 34, 255)
        return (240, 176, 60, 255) if y < -rise else (86, 180, 233, 255) if x < 0 else (63, 111, 216, 255)

    def pixel(u, v):
        samples = [sample(u - 0.5 + a / 768, v - 0.5 + b / 768) for a in (-1, 0, 1) for b in (-1, 0, 1)]
        return [sum(channel) / 9 for channel in zip(*samples)]

    return png(256, pixel, 4)
