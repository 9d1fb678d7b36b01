"""What the benchmarks that drive the program share: its path, made-up files, and timing."""

import argparse
import json
import math
import os
import struct
import subprocess
import sys
import time
from array import array
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def options_of(name, description, add_more=lambda parser: None):
    parser = argparse.ArgumentParser(prog=f"scripts/bench {name}", description=description)
    parser.add_argument("--program", help="a khora that is already built")
    parser.add_argument("--repeats", type=int, default=3)
    add_more(parser)
    options = parser.parse_args()
    if not options.program:
        subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
        options.program = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release/khora")
    return options


def run(options, *arguments):
    """The seconds that a command takes, and its peak memory in megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen([options.program, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"khora {' '.join(map(str, arguments))} has failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def play(options, scene, frames, physics):
    """The trace's frames, with a picture too small to matter."""
    trace = scene.with_suffix(".jsonl")
    pins = [f"--pin={pin}" for pin in [f"physics={physics}", "render=minimal", "shadow=low"]]
    run(options, "run", scene, "--headless", "--size=32x32", f"--frames={frames}", "--trace", trace, *pins)
    return [line for line in map(json.loads, trace.read_text().splitlines()) if line["type"] == "frame"]


def entity(name, at, components, scale=(1, 1, 1), parent=None):
    above = f'parent: "{parent}", ' if parent else ""
    return f'"{name}": ({above}components: {{"Transform": (translation: {at}, scale: {scale}), {components}}}),\n'


def write_scene(path, entities):
    with path.open("w") as file:
        file.write("Scene(version: 1, entities: {\n")
        file.writelines(entities)
        file.write("})\n")
    return path


def write_hills(path, triangles, width):
    """A square of rolling ground around the origin, as a glTF with no normals."""
    cells = round(math.sqrt(triangles / 2))
    points, corners = array("f"), array("I")
    for row in range(cells + 1):
        for column in range(cells + 1):
            x, z = (column / cells - 0.5) * width, (row / cells - 0.5) * width
            points.extend([x, 0.5 * math.sin(x / 3) * math.sin(z / 4) - 0.5, z])
            if row < cells and column < cells:
                at = row * (cells + 1) + column
                corners.extend([at, at + cells + 1, at + 1, at + 1, at + cells + 1, at + cells + 2])
    bounds = {name: [pick(points[axis::3]) for axis in range(3)] for name, pick in [("min", min), ("max", max)]}
    sizes = [4 * len(points), 4 * len(corners)]
    path.with_suffix(".bin").write_bytes(points.tobytes() + corners.tobytes())
    path.write_text(json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": sum(sizes)}],
        "bufferViews": [{"buffer": 0, "byteLength": sizes[0]},
                        {"buffer": 0, "byteOffset": sizes[0], "byteLength": sizes[1]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(points) // 3, "type": "VEC3", **bounds},
                      {"bufferView": 1, "componentType": 5125, "count": len(corners), "type": "SCALAR"}],
    }))
    return path


def write_tone(path, minutes):
    """A stereo WAV of 16 bits at 48 kHz."""
    second = array("h", (round(8000 * math.sin(at // 2 * math.tau / 100)) for at in range(96_000))).tobytes()
    size = len(second) * 60 * minutes
    with path.open("wb") as file:
        file.write(struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 36 + size, b"WAVEfmt ", 16, 1, 2, 48_000, 192_000, 4, 16,
                               b"data", size))
        file.writelines([second] * 60 * minutes)
    return path
