"""Plays levels on the real engine under GORNA and under fixed plans, and compares them."""

import argparse
import contextlib
import itertools
import json
import multiprocessing
import operator
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import mean, median

import stress_levels
from measure import ROOT

MOST_MISSED = 0.01
# From the cheapest to the dearest, with their utility. The other agents stay at their best.
TRADED = {
    "render": {"minimal": 0, "low": 17, "medium": 25, "high": 33, "ultra": 40},
    "shadow": {"low": 0, "medium": 11, "high": 16, "ultra": 17},
    "physics": {"coarse": 0, "standard": 11, "precise": 17},
}
OTHERS = ["audio=full", "asset=eager", "scene=prompt", "ecs=thorough"]
PLANS = list(itertools.product(*(range(len(strategies)) for strategies in TRADED.values())))
CHEAPEST, DEAREST = PLANS[0], PLANS[-1]
# So high a rate that no frame waits for its turn.
UNPACED = 10_000


def names(plan):
    return [list(strategies)[level] for strategies, level in zip(TRADED.values(), plan)]


def worth(plan):
    return sum(strategies[name] for strategies, name in zip(TRADED.values(), names(plan)))


def play(options, scene, fps, plan=None, is_lost=lambda frames: False, kept_as=None):
    """A run's frames, with the DCC on its own thread. It is stopped as soon as they show that it `is_lost`."""
    pins = [f"{agent}={name}" for agent, name in zip(TRADED, names(plan))] + OTHERS if plan else []
    with tempfile.TemporaryDirectory() as folder:
        trace, frames = Path(folder, "trace.jsonl"), []
        command = [options.program, "run", scene, "--headless", "--real-time", f"--size={options.size}", f"--trace={trace}"]
        command += [f"--frames={options.frames}", f"--target-fps={fps}", f"--step-fps={stress_levels.STEP_FPS}"]
        child = subprocess.Popen(command + [f"--pin={pin}" for pin in pins], stdout=subprocess.DEVNULL)
        # Reading takes time from the run, so only one that may be stopped is read as it goes.
        read, interval = 0, 1 if plan else None
        while child.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(interval)
            if trace.exists():
                with trace.open("rb") as file:
                    file.seek(read)
                    # In one read, or the rest of a line that is being written would pass for a whole one.
                    lines = [line for line in file.read().splitlines(keepends=True) if line.endswith(b"\n")]
                read += sum(map(len, lines))
                frames += [line for line in map(json.loads, lines) if line["type"] == "frame"]
            if is_lost(frames):
                child.kill()
                child.wait()
                return frames
        if child.returncode:
            sys.exit(f"khora run {scene} has failed")
        if options.keep:
            name = kept_as or ("-".join(names(plan)) if plan else fps)
            Path(options.keep, f"{scene.stem}-{name}.jsonl").write_bytes(trace.read_bytes())
        return frames


def busy(frame, cpu_ms, gpu_ms):
    return cpu_ms + gpu_ms if frame["software"] else max(cpu_ms, gpu_ms)


def frame_ms(frame):
    return busy(frame, frame["cpu_ms"], frame["gpu_ms"] or 0)


def misses(frames, fps):
    return sum(frame_ms(frame) > 1000 / fps for frame in frames)


def utility(frame):
    """These levels have no clip, script or emitter, so those agents earn nothing."""
    return sum(agent["utility"] for name, agent in frame["agents"].items() if name not in ("animation", "script", "particles"))


def prediction_error(frame):
    def total(costs):
        return busy(frame, *(sum(cost[key] or 0 for cost in costs) for key in ["cpu_ms", "gpu_ms"]))

    agents = [agent for agent in frame["agents"].values() if not agent.get("idle")]
    return abs(total([agent["predicted"] for agent in agents]) / total(agents) - 1)


def score(frames, fps):
    strategies = [[agent["strategy"] for agent in frame["agents"].values()] for frame in frames]
    switches = sum(sum(map(operator.ne, *pair)) for pair in zip(strategies, strategies[1:]))
    return {"missed_percent": 100 * misses(frames, fps) / len(frames), "utility": mean(map(utility, frames)),
            "error_percent": 100 * median(map(prediction_error, frames)), "switches": switches}


class Rivals:
    """The fixed plans on one level. Each is recorded once at most, and that serves every target."""

    def __init__(self, options, scene, fps=None):
        self.options, self.scene = options, scene
        self.recorded = {plan: play(options, scene, UNPACED, plan) for plan in (CHEAPEST, DEAREST)}
        least, most = (self.time_held(plan) for plan in (CHEAPEST, DEAREST))
        self.targets = [fps] if fps else [round(1000 / (least * (most / least) ** step), 1) for step in (0.25, 0.5, 0.75)]
        # Where physics costs nothing, a plan that has less of it is no better than one that has more.
        physics_ms = max(frame["agents"]["physics"]["estimate"]["cpu_ms"] for frame in self.recorded[DEAREST])
        self.plans = [plan for plan in PLANS if plan == CHEAPEST or plan[2] == DEAREST[2] or physics_ms > 0.01 * most]

    def time_held(self, plan):
        """The shortest frame time that it holds."""
        return sorted(map(frame_ms, self.recorded[plan]))[-1 - int(MOST_MISSED * self.options.frames)]

    def holds(self, frames, fps):
        return misses(frames, fps) <= MOST_MISSED * self.options.frames

    def best(self, fps):
        """The most useful plan that holds. One that has no less of anything than one that fails is not tried."""
        def is_lost(frames):
            return len(frames) >= self.options.trial and not self.holds(frames, min(self.targets))

        while True:
            held = [plan for plan, frames in self.recorded.items() if self.holds(frames, fps)]
            failed = [plan for plan in self.recorded if plan not in held]
            best = max(held, key=worth, default=None)
            open_ = sorted((plan for plan in self.plans if (not best or worth(plan) > worth(best))
                            and not any(all(map(operator.ge, plan, lost)) for lost in failed)), key=worth)
            if not open_:
                return best
            plan = open_[len(open_) // 2]
            self.recorded[plan] = play(self.options, self.scene, UNPACED, plan, is_lost)


def burn(until):
    while time.time() < until:
        pass


def with_neighbour(options, scene, fps):
    """A second process burns a core for about the middle third of the run."""
    seconds = options.frames / fps
    burner = multiprocessing.Process(target=burn, args=[time.time() + 2 * seconds / 3])
    timer = threading.Timer(seconds / 3, burner.start)
    timer.start()
    frames = play(options, scene, fps, kept_as="neighbour")
    timer.join()
    burner.join()
    return frames


def plot(path, target_ms, top, governed):
    def line(values, bottom, height, most, colour):
        points = " ".join(f"{50 + i * 720 / frames:.1f},{bottom - height * min(v / most, 1):.0f}" for i, v in enumerate(values))
        return f'<polyline points="{points}" fill="none" stroke="{colour}"/>'

    def text(x, y, words, colour="#333"):
        return f'<text x="{x}" y="{y}" fill="{colour}">{words}</text>'

    most, best, frames = 2 * target_ms, utility(top[0]), len(governed)
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 790 320" font-family="sans-serif" font-size="12">',
        '<rect width="790" height="320" fill="#fff"/>',
        line(map(frame_ms, top), 200, 170, most, "#e69f00"),
        line(map(frame_ms, governed), 200, 170, most, "#0072b2"),
        line([target_ms] * frames, 200, 170, most, "#333"),
        line([0] * frames, 200, 170, most, "#bbb"),
        line(map(utility, governed), 295, 65, best, "#0072b2"),
        line([0] * frames, 295, 65, best, "#bbb"),
        text(50, 18, "Frame time:"), text(130, 18, "top strategies", "#b87d00"), text(225, 18, "GORNA", "#0072b2"),
        text(2, 119, f"{target_ms:.3g} ms"), text(36, 204, "0"), text(50, 222, "Utility under GORNA"),
        text(22, 234, f"{best:.0f}"), text(36, 299, "0"), text(50, 312, "frame 0"), text(740, 312, frames), "</svg>",
    ]
    Path(path).write_text("\n".join(parts) + "\n")


def compare(options, name, rivals, fps):
    """Prints a row, and returns its figures and GORNA's frames. With no rival, the comparison fails."""
    best, governed = rivals.best(fps), play(options, rivals.scene, fps)
    own, rival = score(governed, fps), score(rivals.recorded[best], fps) if best else {}
    holds = bool(best) and own["missed_percent"] <= 100 * MOST_MISSED and own["utility"] >= rival["utility"]
    fixed = f"{rival['missed_percent']:10.2f}{rival['utility']:9.1f}  {' '.join(names(best)):<26}" if best else f"{'none holds':^47}"
    print(f"{name:<8}{fps:7}{own['missed_percent']:10.2f}{own['utility']:9.1f}{own['error_percent']:9.1f}"
          f"{own['switches']:10} |{fixed}{'yes' if holds else 'NO'}", flush=True)
    top = score(rivals.recorded[DEAREST], fps)
    return own | {"level": name, "fps": fps, "top_missed_percent": top["missed_percent"], "holds": holds,
                  "fixed_utility": rival.get("utility", 0), "fixed_missed_percent": rival.get("missed_percent")}, governed


def rounded(figures):
    return {key: round(value, 2) if isinstance(value, float) else value for key, value in figures.items()}


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench stress", description=__doc__)
    parser.add_argument("--program", help="a khora that is already built")
    parser.add_argument("--size", default="480x270")
    parser.add_argument("--frames", type=int, default=1200)
    parser.add_argument("--only", action="append", choices=["stress", "walk", "parts", "spikes"], help="repeats")
    parser.add_argument("--levels", metavar="FOLDER", help="take rooms-225, rooms-1 and parts-5000 from here")
    parser.add_argument("--fps", type=float, help="the stress scene's target; without it, the middle one")
    parser.add_argument("--trial", type=int, default=0, metavar="FRAMES", help="let a fixed plan that has lost run so long")
    parser.add_argument("--plot", metavar="OUT.svg", help="of the stress scene")
    parser.add_argument("--keep", metavar="FOLDER", help="for the traces of whole runs")
    options = parser.parse_args()
    if not options.program:
        subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
        options.program = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release/khora")

    print(f"{options.frames} frames at {options.size}\n{'':<15}{'GORNA':^38} |{'the best fixed plan':^45}")
    print(f"level{'fps':>10}{'missed %':>10}{'utility':>9}{'error %':>9}{'switches':>10} |{'missed %':>10}{'utility':>9}{'':28}holds")
    figures, rows = {}, []
    with tempfile.TemporaryDirectory() as folder:
        for name, scene in stress_levels.write_all(Path(folder), options.levels, options.frames).items():
            if options.only and name not in options.only:
                continue
            rivals = Rivals(options, scene, options.fps if name == "stress" else None)
            if name != "stress":
                rows += [compare(options, name, rivals, fps)[0] for fps in rivals.targets]
                continue
            fps = median(rivals.targets)
            rivals.targets = [fps]
            figures, governed = compare(options, name, rivals, fps)
            if options.plot:
                plot(options.plot, 1000 / fps, rivals.recorded[DEAREST], governed)
            crowded = score(with_neighbour(options, scene, fps), fps)
            print(f"  with a neighbour{crowded['missed_percent']:7.2f}{crowded['utility']:9.1f}", flush=True)
            figures |= {f"neighbour_{key}": value for key, value in crowded.items()}
    print(json.dumps(rounded(figures) | {"levels": [*map(rounded, rows)], "levels_held": sum(row["holds"] for row in rows)}))


if __name__ == "__main__":
    main()
