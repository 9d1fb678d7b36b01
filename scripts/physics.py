"""Times each physics strategy on a thousand bodies: in a heap, on a kit floor and on a mesh."""

import json
import random
import tempfile
from pathlib import Path
from statistics import mean, median

from measure import entity, options_of, play, write_hills, write_scene

BODIES, FRAMES = 1000, 300
STRATEGIES = ["coarse", "standard", "precise"]
SOLID = '"Mesh": (), "Collider": ()'


def bodies(side, spacing, speed):
    """Boxes, balls and capsules of mixed masses, in layers of `side` squared, thrown sideways."""
    pick = random.Random(1)
    for at in range(BODIES):
        x, z = (round((it % side - side / 2) * spacing + pick.uniform(-0.1, 0.1), 2) for it in [at, at // side])
        velocity = (round(pick.uniform(-speed, speed), 2), 0, round(pick.uniform(-speed, speed), 2))
        shape, mass = pick.choice(["Cube", "Cube", "Sphere", "Capsule"]), pick.choice([1, 1, 1, 2, 20])
        body = f'"Mesh": (shape: {shape}), "RigidBody": (mass: {mass}, velocity: {velocity})'
        yield entity(f"b{at}", (x, 1 + at // side**2, z), body, scale=(0.5, 0.5, 0.5))


def scenes(folder):
    floor = entity("floor", (0, -0.5, 0), SOLID, scale=(200, 1, 200))
    tiles = [entity(f"t{x}_{z}", (2 * x, -0.5, 2 * z), SOLID, (2, 1, 2)) for x in range(-25, 25) for z in range(-25, 25)]
    hills = write_hills(folder / "hills.gltf", 50_000, 100)
    ground = entity("hills", (0, 0, 0), f'"Model": (path: "{hills.name}"), "Collider": ()')
    yield write_scene(folder / "heap.ron", [floor, *bodies(10, 0.8, 0)])
    yield write_scene(folder / "kit.ron", [*tiles, *bodies(32, 1.5, 4)])
    yield write_scene(folder / "mesh.ron", [ground, *bodies(32, 1.5, 4)])


def cost(options, scene, strategy):
    return mean(frame["agents"]["physics"]["cpu_ms"] for frame in play(options, scene, FRAMES, strategy))


def main():
    options, figures = options_of("physics", __doc__), {}
    print(f"{'ms a frame':<12}" + "".join(f"{name:>10}" for name in STRATEGIES) + f"{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for scene in scenes(Path(folder)):
            rounds = ([cost(options, scene, it) for it in STRATEGIES] for _ in range(options.repeats))
            costs = list(map(median, zip(*rounds)))
            print(f"{scene.stem:<12}" + "".join(f"{it:10.2f}" for it in costs) + f"{costs[-1] / costs[0]:8.1f}", flush=True)
            figures |= {f"{scene.stem}_{name}_ms": it for name, it in zip(STRATEGIES, costs)}
            figures[f"{scene.stem}_dearest_over_cheapest"] = costs[-1] / costs[0]
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
