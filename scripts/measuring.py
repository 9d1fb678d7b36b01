"""Tries surveys and comparisons where the answer is known, and times a few views beside the machine's scores."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

import levels
from measure import ROOT, entity, options_of, run, write_scene

TOP = [f"--pin={pin}" for pin in ["render=ultra", "shadow=ultra", "physics=precise"]]
COURTYARD = ROOT / "scenes/courtyard.ron"
VIEW = "--camera=camera"


def more_options(parser):
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--frames", type=int, default=600, help="of each trace")
    parser.add_argument("--levels", metavar="FOLDER", help="rooms and parts to use in place of those made here")
    parser.add_argument("--whole-level", action="store_true", help="also survey all of rooms-225")
    parser.set_defaults(repeats=20)


def answer(options, *arguments):
    command = [options.program, *arguments, "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def smoky(folder, sheets):
    """Sheets of faint smoke before 20 spheres."""
    smoke = '"Mesh": (), "Material": (opacity: 0.02)'
    return write_scene(folder / f"smoke-{sheets}.ron", [
        entity("camera", (0, 2, 6), '"Camera": ()'),
        entity("floor", (0, 0, 0), '"Mesh": (shape: Plane)', (20, 1, 20)),
        entity("smoke", (0, 0, 0), ""),
        *(entity(f"ball{at}", (at % 5 * 2 - 4, 0.5, at // 5 * -2), '"Mesh": (shape: Sphere)') for at in range(20)),
        *(entity(f"sheet{at}", (0, 2, 4 + at / 100), smoke, (9, 4, 0.001), "smoke") for at in range(sheets)),
    ])


def first_cost(options, folder):
    flags = [VIEW, f"--size={options.size}"]
    first = answer(options, "survey", smoky(folder, 60), *flags)["costs"][0]
    saved = answer(options, "compare", smoky(folder, 60), smoky(folder, 0), *flags)
    return {"id": first["id"], "ms": round(first["ms"], 1), "saved_ms": round(saved["a_ms"] - saved["b_ms"], 1)}


def tally(verdicts, right):
    return {"right": sum(it["verdict"] == right for it in verdicts), "of": len(verdicts),
            "change_percent": round(mean(it["change_percent"] for it in verdicts), 1)}


def scenes_compared(options, folder, sheets, right):
    command = ["compare", smoky(folder, 20), smoky(folder, sheets), VIEW, f"--size={options.size}"]
    return tally([answer(options, *command) for _ in range(options.repeats)], right)


def traces_compared(options, folder):
    def record(name, scale):
        trace, size = folder / f"{name}.jsonl", "x".join(str(round(int(it) * scale)) for it in options.size.split("x"))
        run(options, "run", COURTYARD, "--headless", f"--size={size}", f"--frames={options.frames}", "--trace", trace, *TOP)
        return trace

    same, larger, before = [], [], record("first", 1)
    for repeat in range(options.repeats):
        larger.append(answer(options, "compare", before, record("larger", 1.1)))
        again = record(repeat, 1)
        same.append(answer(options, "compare", before, again))
        before = again
    return {"same": tally(same, "same"), "larger": tally(larger, "slower")}


def views(options, folder, made):
    """One machine's times, scaled by both machines' scores, predict the other's."""
    profile = folder / "profile.ron"
    run(options, "calibrate", "-o", profile)
    figures = {name: float(score) for name, score in re.findall(r"(\w+_score): ([\d.]+)", profile.read_text())}
    for scene in [made["rooms-1"], made["rooms-25"], made["parts-1000"], COURTYARD, smoky(folder, 20)]:
        place = answer(options, "survey", scene, VIEW, "--size=1280x720")["places"][0]
        figures[scene.stem] = {key: round(place[key], 2) for key in ["gpu_ms", "cpu_ms"]}
    return figures


def main():
    options, figures = options_of("measuring", __doc__, more_options), {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        made = levels.write_all(folder, options.levels)
        trials = {
            "views": lambda: views(options, folder, made),
            "first_cost": lambda: first_cost(options, folder),
            "itself": lambda: scenes_compared(options, folder, 20, "same"),
            "three_more_sheets": lambda: scenes_compared(options, folder, 23, "slower"),
            "traces": lambda: traces_compared(options, folder),
        }
        if options.whole_level:
            trials["survey_s"] = lambda: round(run(options, "survey", made["rooms-225"], f"--size={options.size}")[0])
        for key, trial in trials.items():
            figures[key] = trial()
            print(f"{key:<20}{figures[key]}", flush=True)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
