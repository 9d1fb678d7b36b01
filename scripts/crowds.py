"""What `scripts/bench animation` needs beside whole frames."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

from measure import ROOT

STRATEGIES = ["minimal", "low", "medium", "full"]
# A character's longest side, in metres.
LENGTH = 1.6


def usual_model():
    """The Khronos sample Fox if the corpus is there, or else our own villager."""
    corpus = os.environ.get("KHORA_CORPUS")
    return Path(corpus) / "models/animated/Fox.glb" if corpus else ROOT / "assets/models/villager.glb"


def scale_of(model):
    data = model.read_bytes()
    root = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])
    boxes = [root["accessors"][it["attributes"]["POSITION"]] for mesh in root["meshes"] for it in mesh["primitives"]]
    return LENGTH / max(high - low for box in boxes for low, high in zip(box["min"], box["max"]))


def write_sample(folder):
    """Only the editor has the built-in assets, so the sample is pointed at their files."""
    scene = folder / "crowd.ron"
    scene.write_text((ROOT / "scenes/crowd.ron").read_text().replace("builtin:", f"{ROOT}/assets/"))
    return scene


def print_strategies(title, output, command):
    """Returns the lowest one's CPU time over the top one's. That is taken on one thread, where all of it shows."""
    means, alone = (json.loads(output(*before, *command)[-1]) for before in ([], ["env", "RAYON_NUM_THREADS=1"]))
    print(f"{title:<18}{'CPU ms':>8}{'on all cores':>14}{'whole frame':>13}{'GPU ms':>9}{'error':>8}")
    for name in STRATEGIES:
        own = means[name]
        print(f"  {name:<16}{alone[name]['agent_ms']:8.2f}{own['agent_ms']:14.2f}{own['cpu_ms']:13.2f}{own['gpu_ms']:9.2f}{own['error']:8.2f}", flush=True)
    return round(alone["minimal"]["agent_ms"] / alone["full"]["agent_ms"], 3)


def peak_kb(*command):
    process = subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, env=os.environ | {"RUST_LOG": "error"})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} has failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1000
