"""Plays 30,000 spinning cubes headless, and adds up the agents' CPU time against the frame's."""

import json
import tempfile
from pathlib import Path
from statistics import median

from measure import entity, options_of, play, write_scene

CUBES = 30_000
FRAMES = 60


def main():
    options = options_of("owned", __doc__)
    cubes = (entity(f"c{at}", (2 * (at % 200), 0, 2 * (at // 200)), '"Mesh": (), "Spinner": ()') for at in range(CUBES))
    with tempfile.TemporaryDirectory() as name:
        scene = write_scene(Path(name, "spinners.ron"), cubes)
        frames = [frame for _ in range(options.repeats) for frame in play(options, scene, FRAMES, "standard")]
    for agent in frames[0]["agents"]:
        print(f"{agent:<10}{median(frame['agents'][agent]['cpu_ms'] for frame in frames):8.3f} ms")
    owned = median(sum(agent["cpu_ms"] for agent in frame["agents"].values()) / frame["cpu_ms"] for frame in frames)
    print(json.dumps({"frame_cpu_ms": round(median(frame["cpu_ms"] for frame in frames), 3), "owned": round(owned, 3)}))


if __name__ == "__main__":
    main()
