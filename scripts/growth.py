"""Runs each kind of work at one size and at ten times that, and compares the two."""

import json
import tempfile
from pathlib import Path
from statistics import median

from measure import entity, options_of, play, run, write_hills, write_scene, write_tone


def grid(at, side):
    return (2 * (at % side), 0, 2 * (at // side))


def played_seconds(options, scene):
    return sum(frame["cpu_ms"] for frame in play(options, scene, 30, "standard")) / 1000


def spawners(options, folder, count):
    def pair(at):
        return entity(f"s{at}", grid(at, 100), '"Spawner": (rate: 4)') + entity(f"c{at}", (0, 0, 0), "", parent=f"s{at}")

    scene = write_scene(folder / f"spawners{count}.ron", map(pair, range(count)))
    return lambda: played_seconds(options, scene)


def colliders(options, folder, count):
    parts = [entity(f"p{at}", grid(at, 100), '"Collider": ()', parent="body") for at in range(count)]
    scene = write_scene(folder / f"colliders{count}.ron", [entity("body", (0, 0, 0), '"RigidBody": (mass: 9)'), *parts])
    return lambda: played_seconds(options, scene)


def triangles(options, folder, count):
    model = write_hills(folder / f"hills{count}.gltf", count, 100)
    return lambda: run(options, "check", model)[0]


def sound(options, folder, minutes):
    tone = write_tone(folder / f"tone{minutes}.wav", minutes)
    scene = write_scene(tone.with_suffix(".ron"), [entity("hum", (0, 0, 0), f'"AudioSource": (path: "{tone.name}")')])
    return lambda: run(options, "run", scene, "--headless", "--size=32x32", "--frames=60")[1]


def crowd(folder, count):
    cubes = (entity(f"e{at}", grid(at, 1000), '"Mesh": ()') for at in range(count))
    return write_scene(folder / f"crowd{count}.ron", cubes)


def export(options, folder, count):
    scene = crowd(folder, count)
    return lambda: run(options, "export", scene, "-o", folder / "out.glb")[0]


WORK = [(spawners, 2_000, "s"), (colliders, 2_000, "s"), (triangles, 50_000, "s"), (export, 100_000, "s"),
        (sound, 4, "MB")]


def main():
    options, figures = options_of("growth", __doc__), {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{'':<22}{'size':>10}{'there':>10}{'at 10x':>10}{'ratio':>8}")
        for work, size, unit in WORK:
            trials = [work(options, folder, size), work(options, folder, 10 * size)]
            small, large = map(median, zip(*([trial() for trial in trials] for _ in range(options.repeats))))
            print(f"{f'{work.__name__}, {unit}':<22}{size:>10}{small:10.3f}{large:10.3f}{large / small:8.1f}", flush=True)
            figures[f"{work.__name__}_growth"] = large / small
        scene = crowd(folder, 1_000_000)
        loaded, exported = run(options, "check", scene)[1], run(options, "export", scene, "-o", folder / "out.glb")[1]
    print(f"A million entities take {loaded:.0f} MB to load and {exported:.0f} MB to export")
    figures["export_over_load_memory"] = exported / loaded
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
