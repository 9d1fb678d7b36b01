"""Plays the stress scene under GORNA and under fixed plans, and compares them."""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import mean, median

ROOT = Path(__file__).resolve().parent.parent
FRAMES = 1200
# Render, shadow and physics, from the top of the ladder down. The other agents stay at their best.
LADDER = [
    "ultra ultra precise", "ultra high precise", "high high precise", "high medium precise",
    "medium medium precise", "low medium precise", "low low standard", "minimal low coarse",
]
OTHERS = ["audio=full", "asset=eager", "scene=prompt", "ecs=thorough"]


def play(options, fps, plan=None, frames=FRAMES):
    pins = [f"{a}={s}" for a, s in zip(["render", "shadow", "physics"], plan.split())] + OTHERS if plan else []
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.jsonl")
        command = [options.program, "run", ROOT / "scenes/stress.ron", "--headless", "--size", options.size]
        command += ["--frames", str(frames), "--target-fps", str(fps), "--trace", trace]
        subprocess.run(command + [f"--pin={pin}" for pin in pins], check=True, stdout=subprocess.DEVNULL)
        return [line for line in map(json.loads, trace.read_text().splitlines()) if line["type"] == "frame"]


def busy(frame, cpu_ms, gpu_ms):
    return cpu_ms + gpu_ms if frame["software"] else max(cpu_ms, gpu_ms)


def frame_ms(frame):
    return busy(frame, frame["cpu_ms"], frame["gpu_ms"] or 0)


def misses(frames):
    return sum(frame["missed"] for frame in frames)


def utility(frame):
    return sum(agent["utility"] for agent in frame["agents"].values())


def prediction_error(frame):
    def total(costs):
        return busy(frame, *(sum(cost[key] or 0 for cost in costs) for key in ["cpu_ms", "gpu_ms"]))

    agents = [agent for agent in frame["agents"].values() if not agent.get("idle")]
    return abs(total([agent["predicted"] for agent in agents]) / total(agents) - 1)


def score(name, frames):
    missed = 100 * misses(frames) / len(frames)
    worth = mean(utility(frame) for frame in frames)
    error = 100 * median(map(prediction_error, frames))
    print(f"{name:<24}{missed:10.2f}{worth:10.1f}{error:10.1f}", flush=True)
    return {"missed_percent": missed, "utility": worth, "error_percent": error}


def burn(until):
    while time.time() < until:
        pass


def with_neighbour(options, fps, seconds):
    """A second process burns a core for about the middle third of a run that takes so long."""
    burner = multiprocessing.Process(target=burn, args=[time.time() + 2 * seconds / 3])
    timer = threading.Timer(seconds / 3, burner.start)
    timer.start()
    frames = play(options, fps)
    timer.join()
    burner.join()
    return frames


def plot(path, target_ms, top, governed):
    def line(values, bottom, height, most, colour):
        points = " ".join(f"{50 + i * 0.6:.1f},{bottom - height * min(v / most, 1):.0f}" for i, v in enumerate(values))
        return f'<polyline points="{points}" fill="none" stroke="{colour}"/>'

    def text(x, y, words, colour="#333"):
        return f'<text x="{x}" y="{y}" fill="{colour}">{words}</text>'

    most, best = 2 * target_ms, utility(top[0])
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 790 320" font-family="sans-serif" font-size="12">',
        '<rect width="790" height="320" fill="#fff"/>',
        line(map(frame_ms, top), 200, 170, most, "#e69f00"),
        line(map(frame_ms, governed), 200, 170, most, "#0072b2"),
        line([target_ms] * FRAMES, 200, 170, most, "#333"),
        line([0] * FRAMES, 200, 170, most, "#bbb"),
        line(map(utility, governed), 295, 65, best, "#0072b2"),
        line([0] * FRAMES, 295, 65, best, "#bbb"),
        text(50, 18, "Frame time:"), text(130, 18, "top strategies", "#b87d00"), text(225, 18, "GORNA", "#0072b2"),
        text(2, 119, f"{target_ms:.3g} ms"), text(36, 204, "0"), text(50, 222, "Utility under GORNA"),
        text(22, 234, f"{best:.0f}"), text(36, 299, "0"), text(50, 312, "frame 0"), text(740, 312, FRAMES), "</svg>",
    ]
    Path(path).write_text("\n".join(parts) + "\n")


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench stress", description=__doc__)
    parser.add_argument("--program", help="a khora that is already built")
    parser.add_argument("--size", default="480x270")
    parser.add_argument("--fps", type=float, help="the target; without it, one that the top strategies often miss")
    parser.add_argument("--trial", type=int, default=FRAMES, metavar="FRAMES",
                        help="stop a fixed plan here, marked *, if it has already missed more than GORNA does in all")
    parser.add_argument("--plot", metavar="OUT.svg")
    options = parser.parse_args()
    if not options.program:
        subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
        options.program = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release/khora")

    # The target sets the simulation's step and so the load, which is why it is sought in turns.
    fps = options.fps or round(1000 / median(map(frame_ms, play(options, 60, LADDER[0], 120))), 1)
    for _ in range(5):
        top = play(options, fps, LADDER[0], options.trial)
        if options.fps or 1 / 3 <= misses(top) / len(top) < 0.9:
            break
        fps = round(1000 / median(map(frame_ms, top)), 1)
    else:
        sys.exit("No target was found that the top strategies miss part of the time; give --fps.")

    print(f"{FRAMES} frames at {options.size} and {fps} fps\n{'':<24}{'missed %':>10}{'utility':>10}{'error %':>10}")
    start = time.time()
    governed = play(options, fps)
    seconds = time.time() - start
    figures = score("GORNA", governed)
    crowded = score("GORNA, with a neighbour", with_neighbour(options, fps, seconds))
    fixed = []
    for plan in LADDER:
        frames = top if plan == LADDER[0] else play(options, fps, plan, options.trial)
        if len(frames) < FRAMES and misses(frames) <= misses(governed):
            frames = play(options, fps, plan)
        fixed.append(score(plan + "*" * (len(frames) < FRAMES), frames))
    rivals = [plan["utility"] for plan in fixed if plan["missed_percent"] <= figures["missed_percent"]]
    figures |= {f"neighbour_{key}": value for key, value in crowded.items()}
    figures |= {"top_missed_percent": fixed[0]["missed_percent"], "fixed_utility": max(rivals, default=0), "fps": fps}
    if options.plot:
        plot(options.plot, 1000 / fps, top, governed)
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
