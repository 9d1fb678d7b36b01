"""Whole frames in Khora and in Bevy: `render` draws cubes and lights, `levels` levels, and `animation` crowds."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import crowds
import levels
from measure import ROOT

CUBES = {"static_100k": ("static", 100_000), "moving_100k": ("moving", 100_000), "lights_1k": ("lights", 1000),
         "static_10k": ("static", 10_000), "static_1m": ("static", 1_000_000)}
STRATEGIES = ["minimal", "low", "medium", "high", "ultra"]
# Each is tried on each scene, and the quickest counts.
BEVY_SETTINGS = [[], ["gpu-culling"], ["occlusion"], ["gpu-culling", "occlusion"]]
# A level's camera goes round once in this many frames.
FULL_TURN = 720


def read_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("name", choices=["render", "levels", "animation"])
    parser.add_argument("--build", metavar="FOLDER", type=Path, help="only build the programs, into FOLDER")
    parser.add_argument("--prebuilt", metavar="FOLDER", type=Path, help="run those, with no compiler")
    parser.add_argument("--pictures", metavar="FOLDER", type=Path, help="keep each engine's last frame of each scene")
    parser.add_argument("--levels", metavar="FOLDER", type=Path, help="rooms and parts to use in place of those made here")
    parser.add_argument("--model", metavar="GLB", type=Path, default=crowds.usual_model(), help="the character of `animation`")
    parser.add_argument("--alone", action="store_true", help="leave Bevy out, as a software adapter does, but for `render`")
    parser.add_argument("--repeats", type=int, default=3)
    return parser.parse_args()


def build(folder, engine):
    command = {
        "khora": ["bench", "--manifest-path", ROOT / "Cargo.toml", "--workspace", "--bench", "frame", "--no-run"],
        "bevy": ["build", "--manifest-path", ROOT / "scripts/peers/Cargo.toml", "--release", "--package", "bevy-frame"],
    }[engine]
    lines = output("cargo", *command, "--locked", "--message-format", "json-render-diagnostics")
    built = (Path(json.loads(line).get("executable") or "") for line in lines)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(next(path for path in built if "frame" in path.name), folder / engine)


def output(*command):
    result = subprocess.run(map(str, command), stdout=subprocess.PIPE, text=True, env=os.environ | {"RUST_LOG": "error"})
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} has failed")
    return result.stdout.splitlines()


def compare(options, key, work, size, frames, given=()):
    """Prints a row of sustained milliseconds a frame, and returns Khora's over Bevy's."""
    def run(engine, frames, *more):
        return float(output(options.programs / engine, *work[engine], *size, frames, *given, *more)[-1])

    with tempfile.NamedTemporaryFile(suffix=".png") as picture:
        trials = [(run("bevy", max(frames // 6, 1), *it, picture.name), os.path.getsize(picture.name), it) for it in BEVY_SETTINGS]
    if any(abs(size / trials[0][1] - 1) > 0.1 for _, size, _ in trials):
        sys.exit(f"Bevy's settings do not all draw the same picture of {key}")
    best = min(trials)[2]
    times = {"khora": [], "bevy": []}
    for repeat in range(options.repeats):
        for engine, settings in [("khora", []), ("bevy", best)]:
            picture = [options.pictures / f"{key}-{engine}.png"] if options.pictures and repeat == 0 else []
            times[engine].append(run(engine, frames, *settings, *picture))
    khora, bevy = map(median, times.values())
    print(f"{key:<18}{khora:9.2f}{1000 / khora:7.0f}{bevy:9.2f}{1000 / bevy:7.0f}{khora / bevy:7.2f}  {', '.join(best)}", flush=True)
    return round(khora / bevy, 3)


def print_heading():
    print(f"{'sustained':<18}{'Khora ms':>9}{'fps':>7}{'Bevy ms':>9}{'fps':>7}{'ratio':>7}  Bevy's best settings")


def cubes(options, is_software):
    scenes, size, frames = CUBES, (1920, 1080), 300
    if is_software:
        print("This is a software adapter, so the scenes are a tenth of their size, at 480x270. It says little about a GPU.")
        scenes, size, frames = {key: (kind, count // 10) for key, (kind, count) in list(CUBES.items())[:3]}, (480, 270), 10
    print_heading()
    return {key: compare(options, key, {"khora": work, "bevy": work}, size, frames) for key, work in scenes.items()}


def strategies(options, scenes, size, frames):
    print(f"CPU and GPU ms a frame at {size[0]}x{size[1]}")
    print(f"{'':<18}" + "".join(f"{name:>15}" for name in STRATEGIES) + f"{'calls':>7}{'asset MB':>10}")
    means = {}
    for key, scene in scenes.items():
        own = means[key] = json.loads(output(options.programs / "khora", "level", scene, *size, frames, "strategies")[-1])
        times = "".join(f"{own[name]['cpu_ms']:8.2f}{own[name]['gpu_ms']:7.2f}" for name in STRATEGIES)
        print(f"{key:<18}{times}{own['ultra']['calls']:7.0f}{own['ultra']['asset_mb']:10.1f}", flush=True)

    def ratios(figure, large, small):
        return {name: round(means[large][name][figure] / means[small][name][figure], 2) for name in STRATEGIES}

    return {"cpu_parts_5000_over_100": ratios("cpu_ms", "parts-5000", "parts-100"),
            "gpu_rooms_225_over_1": ratios("gpu_ms", "rooms-225", "rooms-1")}


def all_levels(options, is_software, has_bevy):
    size, frames = ((640, 360), FULL_TURN // 12) if is_software else ((1920, 1080), FULL_TURN)
    with tempfile.TemporaryDirectory() as folder:
        scenes = levels.write_all(Path(folder), options.levels)
        figures = strategies(options, scenes, size, frames if is_software else frames // 4)
        if has_bevy:
            print_heading()
            figures["over_bevy"] = {}
        for key, scene in scenes.items() if has_bevy else []:
            exported = scene.with_name("exported.glb")
            output(options.programs / "khora", "level", scene, *size, frames, exported)
            work = {"khora": ("level", scene), "bevy": ("level", exported)}
            figures["over_bevy"][key] = compare(options, key, work, size, frames)
    return figures


def all_crowds(options, is_software, has_bevy):
    size, frames, counts = ((640, 360), 24, (100, 1000)) if is_software else ((1920, 1080), 240, (1000, 10_000))
    model = options.model.resolve()
    given = (model, crowds.scale_of(model))
    print(f"Of {model.name}, at {size[0]}x{size[1]}")
    figures = {"lowest_over_top_cpu": {}, "over_bevy": {}, "kb_a_character": {}}
    for count in counts:
        command = (options.programs / "khora", "crowd", count, *size, frames // 2, *given, "animation")
        figures["lowest_over_top_cpu"][count] = crowds.print_strategies(f"crowd_{count}", output, command)
    with tempfile.TemporaryDirectory() as folder:
        command = (options.programs / "khora", "level", crowds.write_sample(Path(folder)), *size, frames // 2, "animation")
        crowds.print_strategies("Crowd sample", output, command)
    if has_bevy:
        print_heading()
    for count in counts if has_bevy else []:
        work = {engine: ("crowd", count) for engine in ("khora", "bevy")}
        figures["over_bevy"][count] = compare(options, f"crowd_{count}", work, size, frames, given)
    for engine in ["khora"] + ["bevy"] * has_bevy:
        few, many = (crowds.peak_kb(options.programs / engine, "crowd", count, *size, 10, *given) for count in counts)
        figures["kb_a_character"][engine] = round((many - few) / (counts[1] - counts[0]), 1)
    print("Peak memory a character:", ", ".join(f"{kb} kB in {engine.capitalize()}" for engine, kb in figures["kb_a_character"].items()))
    *table, imports = output(options.programs / "khora", "import")
    print(*table, sep="\n")
    return figures | json.loads(imports)


def main():
    options = read_options()
    options.programs = (options.build or options.prebuilt or ROOT / "target/frame-bench").resolve()
    if not options.prebuilt:
        build(options.programs, "khora")
    adapter = "" if options.build else output(options.programs / "khora", "adapter")[-1]
    is_software = "software" in adapter
    has_bevy = options.name == "render" or not (options.alone or is_software)
    if has_bevy and not options.prebuilt:
        build(options.programs, "bevy")
    if options.build:
        return
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    print(f"On {adapter}")
    if options.name == "render":
        figures = cubes(options, is_software)
    else:
        figures = {"levels": all_levels, "animation": all_crowds}[options.name](options, is_software, has_bevy)
    print(json.dumps({"software": is_software} | figures, separators=(",", ":")))


if __name__ == "__main__":
    main()
