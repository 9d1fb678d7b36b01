"""Levels shaped like real ones, each seen from its middle by a camera that turns."""

import functools
import itertools
import random
import re
import shutil
import struct
import sys
import zlib
from pathlib import Path

from measure import entity, write_scene

sys.path.insert(0, str(Path(__file__).parent / "samples"))
import textures  # noqa: E402
from models import Surface, glb  # noqa: E402

ROOM = 12
TEXTURE_SIDE = 512
ONLOOKER = [
    entity("rig", (0, 1.8, 0), '"Spinner": (speed: (0, 30, 0))'),
    entity("camera", (0, 0, 0), '"Camera": (fov: 70)', parent="rig"),
    '"sun": (components: {"Transform": (rotation: (-50, 35, 0)), "Light": (kind: Directional, intensity: 0.5)}),\n',
]


def placed(number, at, turn, component):
    return f'"e{number}": (components: {{"Transform": (translation: {at}, rotation: (0, {turn}, 0)), {component}}}),\n'


def model(name):
    return f'"Model": (path: "{name}.glb")'


def grid(count, step):
    """So many places on the ground, the nearest to the middle first, and none in it."""
    reach = range(-int(count**0.5), int(count**0.5))
    places = (((x + 0.5) * step, (z + 0.5) * step) for x in reach for z in reach)
    return sorted(places, key=lambda at: max(map(abs, at)))[:count]


def write_kit(folder):
    """Returns the props' names. Each piece has some hundreds of triangles."""
    stone, wood = textures.masonry(3, 6, (190, 180, 170), (150, 150, 150), (90, 90, 90)), textures.wood()
    wall, floor = Surface(texture=stone, metres=2).box((0, 2, 0), (4, 4, 0.6)), Surface(texture=stone, metres=4)
    for x, y in itertools.product(range(5), range(8)):
        wall.box((0.75 * x - 1.65 + 0.3 * (y % 2), 0.25 + 0.5 * y, 0), (0.5, 0.25, 0.75))
    for x, z in itertools.product(range(4), repeat=2):
        floor.box((x - 1.5, -0.1, z - 1.5), (1, 0.2 + 0.02 * ((x + z) % 2), 1))
    pieces = {"wall": wall, "floor": floor}
    for kind in range(8):
        shape = random.Random(kind)
        profile = [(shape.uniform(0.25, 0.6), (0.06 + 0.015 * kind) * ring) for ring in range(11)]
        pieces[f"prop{kind}"] = Surface(texture=wood).lathe(profile + [(0, profile[-1][1])], 18)
    for name, surface in pieces.items():
        (folder / f"{name}.glb").write_bytes(glb(name, surface))
    return list(pieces)[2:]


def rooms(side, props):
    """The places, turns and components of a square of closed rooms, each with 25 props and 2 lamps."""
    middles = [ROOM * (at - side // 2) for at in range(side)]
    for line, middle, step in itertools.product(middles + [middles[-1] + ROOM], middles, (-4, 0, 4)):
        yield (middle + step, 0, line - ROOM / 2), 0, model("wall")
        yield (line - ROOM / 2, 0, middle + step), 90, model("wall")
    for x, z in itertools.product(middles, repeat=2):
        chance = random.Random(x * 1000 + z)
        yield from (((x + dx, 0, z + dz), 0, model("floor")) for dx, dz in itertools.product((-4, 0, 4), repeat=2))
        for dx, dz in chance.sample(grid(64, 1.3)[16:], 25):
            yield (x + dx, 0, z + dz), chance.randrange(360), model(chance.choice(props))
        yield from (((x + dx, 2.6, z - dx), 0, '"Light": (range: 8, color: (1, 0.65, 0.35))') for dx in (-3, 3))


def parts(count):
    """Small vases, each a mesh and a material of its own."""
    chance = random.Random(count)
    for x, z in grid(count, 4):
        profile = [(0, 0), *((chance.uniform(0.5, 1), 0.25 * ring) for ring in range(7)), (0, 1.5)]
        yield Surface([chance.random() for _ in range(3)]).lathe(profile, 12, (x, -1.5, z))


@functools.cache
def pattern(kind):
    """A PNG's rows of grainy bricks, as indices into a palette."""
    bricks, grain = textures.masonry_pixel(2 + kind, 4 + 2 * kind, [230] * 3, [150] * 3, [60] * 3), random.Random(kind)
    along = [(at + 0.5) / TEXTURE_SIDE for at in range(TEXTURE_SIDE)]
    return zlib.compress(b"".join(b"\0" + bytes(min(255, int(bricks(u, v)[0]) + grain.randrange(12)) for u in along) for v in along))


def crates(count):
    """Crates on a floor, each with a texture of its own."""
    chance = random.Random(count)
    yield Surface((0.4, 0.4, 0.4)).box((0, -0.1, 0), (100, 0.2, 100))
    for number, (x, z) in enumerate(grid(count, 4)):
        tint = [chance.uniform(0.3, 1) for _ in range(3)]
        chunks = [(b"IHDR", struct.pack(">IIBBBBB", TEXTURE_SIDE, TEXTURE_SIDE, 8, 3, 0, 0, 0)),
                  (b"PLTE", bytes(int(shade * part) for shade in range(256) for part in tint)), (b"IDAT", pattern(number % 4))]
        yield Surface(texture=textures.png_of(chunks), metres=1.4).box((x, 0.7, z), (1.4, 1.4, 1.4))


def with_moving_props(text):
    """Every twentieth model that is no wall or floor turns."""
    props = itertools.count()

    def spin(entry):
        if re.search("wall|floor", entry[0]) or next(props) % 20:
            return entry[0]
        return entry[0].replace("components: {", 'name: "moving", components: {"Spinner": (), ')

    return re.sub(r'.*"Model".*', spin, text)


def write_all(folder, given):
    """Each level's file by its name. One that the folder `given` has is taken from there."""
    if given:
        shutil.copytree(given, folder, dirs_exist_ok=True)
    props = write_kit(folder)

    def one_model(name, surfaces):
        (folder / f"{name}.glb").write_bytes(glb(name, *surfaces))
        yield (0, 0, 0), 0, model(name)

    contents = {f"rooms-{side * side}": rooms(side, props) for side in (1, 5, 15)}
    contents |= {f"parts-{count}": one_model(f"parts-{count}", parts(count)) for count in (100, 1000, 5000)}
    contents["textures-500"] = one_model("textures-500", crates(500))
    scenes = {name: folder / f"{name}.ron" for name in [*contents, "rooms-225-moving"]}
    for name, things in contents.items():
        if not scenes[name].exists():
            write_scene(scenes[name], ONLOOKER + [placed(number, *thing) for number, thing in enumerate(things)])
    scenes["rooms-225-moving"].write_text(with_moving_props(scenes["rooms-225"].read_text()))
    return scenes
