"""The village that the editor opens with: its houses and its scene."""

import math
import random

import textures
from models import Surface, glb
from scenes import COLORS, KNOCK, SUN, Scene, Word
from villager import CLOTHES

TIMBER, GLASS = (0.09, 0.05, 0.03), (1, 0.42, 0.06)
GARLAND_METRES = 10.2


def house(width, storeys, plaster, tiles):
    """Its gable and its door face +Z."""
    depth, eaves, half = 5.0, 2.5 * storeys + 0.3, width / 2
    ridge, front = eaves + 0.62 * width, depth / 2
    walls = Surface(plaster).prism([(-half, 0), (half, 0), (half, eaves), (0, ridge), (-half, eaves)], depth)
    stone = Surface(texture=textures.masonry(3, 6, (190, 170, 146), (160, 150, 138), (110, 100, 88)), metres=2.0)
    stone.box((0, 0.3, 0), (width + 0.12, 0.6, depth + 0.12)).box((half * 0.5, ridge - 0.6, -1), (0.6, 2.0, 0.6))
    roof, timber, glass = Surface(tiles, roughness=0.7), Surface(TIMBER), Surface(GLASS, glow=2.2)
    for side in (-1, 1):
        for row in range(6):
            low, high = ((side * (half + 0.4) * (1 - share), eaves - 0.45 + (ridge - eaves + 0.5) * share) for share in (row / 6, (row + 1) / 6))
            roof.prism([low, (low[0], low[1] + 0.3), (high[0], high[1] + 0.18), high][::side], depth + 0.7)
        for z in (-front, 0, front):
            timber.box((side * half, eaves / 2, z), (0.2, eaves, 0.2))
    timber.box((0, 1.0, front), (1.0, 2.0, 0.2)).box((0, (eaves + ridge) / 2 + 0.6, front), (0.14, ridge - eaves - 1.3, 0.1))

    def window(x, y, z, turned=False):
        size = lambda across, high, deep: (deep, high, across) if turned else (across, high, deep)
        glass.box((x, y, z), size(0.62, 0.82, 0.12))
        timber.box((x, y, z), size(0.8, 1.0, 0.08)).box((x, y, z), size(0.06, 0.82, 0.16)).box((x, y, z), size(0.62, 0.06, 0.16))

    window(0, eaves + 0.75, front)
    for storey in range(storeys):
        timber.box((0, 2.5 * storey + 2.7, 0), (width + 0.14, 0.18, depth + 0.14))
        for side in (-1, 1):
            window(side * half * 0.6, 2.5 * storey + 1.6, front)
            for z in (-1.25, 1.25):
                window(side * half, 2.5 * storey + 1.6, z, turned=True)
    return [walls, stone, roof, timber, glass]


def garland():
    """Lanterns on a rope that sags from its origin along +X."""
    rope, lamps = Surface(TIMBER), [Surface(color, glow=1.8) for color in ((1, 0.12, 0.02), (1, 0.5, 0.04), (1, 0.28, 0.03))]
    point = lambda share: (GARLAND_METRES * share, -3.2 * share * (1 - share) - 1.6 * share)
    for step in range(9):
        (x, y), (next_x, next_y) = point(step / 9), point((step + 1) / 9)
        rope.prism([(x, y - 0.015), (next_x, next_y - 0.015), (next_x, next_y + 0.015), (x, y + 0.015)], 0.03)
        if step:
            lamps[step % 3].lathe([(0, -0.34), (0.1, -0.32), (0.15, -0.18), (0.1, -0.04), (0, 0)], 8, (x, y, 0))
    return [rope, *lamps]


def stall():
    wood, stripes = Surface((0.75, 0.62, 0.5), textures.wood(), 1.5), [Surface((0.62, 0.07, 0.05)), Surface((0.85, 0.78, 0.64))]
    wood.box((0, 0.45, 0.3), (2.4, 0.9, 0.8))
    for x in (-1.2, 1.2):
        for z in (-0.7, 0.7):
            wood.box((x, 1.1, z), (0.08, 2.2, 0.08))
    for n in range(8):
        left, right = -1.4 + 0.35 * n, -1.05 + 0.35 * n
        edge = [(2.15, -1), (2.7, 0), (2.15, 1), (1.95, 1)]
        for (y, z), (next_y, next_z) in zip(edge, edge[1:]):
            corners = [(left, y, z), (left, next_y, next_z), (right, next_y, next_z), (right, y, z)]
            stripes[n % 2].face(*corners)
            stripes[n % 2].face(*corners[::-1])
    fruit = Surface((0.9, 0.3, 0.03), roughness=0.5)
    for n in range(14):
        fruit.lathe([(0, 0), (0.12, 0.06), (0.12, 0.17), (0, 0.23)], 6, (-0.95 + 0.3 * (n % 7), 0.9, 0.15 + 0.3 * (n // 7)))
    return [wood, *stripes, fruit]


def sails():
    spars, cloth = Surface(TIMBER), Surface((0.85, 0.78, 0.64))
    for n in range(4):
        turned = lambda outline: [(x * math.cos(n * math.pi / 2) - y * math.sin(n * math.pi / 2), x * math.sin(n * math.pi / 2) + y * math.cos(n * math.pi / 2)) for x, y in outline]
        spars.prism(turned([(0, -0.1), (5.2, -0.1), (5.2, 0.1), (0, 0.1)]), 0.2)
        cloth.prism(turned([(1.1, 0.1), (5.1, 0.1), (5.1, 1.3), (1.1, 0.9)]), 0.06)
    return [spars, cloth]


def models():
    needles = Surface((0.04, 0.16, 0.07))
    for radius, y in ((1.6, 0.9), (1.25, 2.2), (0.85, 3.4)):
        needles.lathe([(0, y), (radius, y), (0, y + 2.3)], 8, rough=0.08)
    parts = {
        "cottage": house(4.6, 1, (0.85, 0.72, 0.52), (0.13, 0.2, 0.3)),
        "house": house(4.4, 2, (0.88, 0.8, 0.66), (0.5, 0.12, 0.05)),
        "garland": garland(),
        "stall": stall(),
        "sails": sails(),
        "mill": [Surface((0.85, 0.78, 0.66)).lathe([(2.6, -2), (1.6, 7)], 10), Surface((0.5, 0.12, 0.05)).lathe([(0, 7), (2, 7), (0, 9.4)], 10), Surface(GLASS, glow=2.2).box((0, 3, 2), (0.6, 0.9, 0.2))],
        "pine": [Surface((0.16, 0.09, 0.05)).lathe([(0.22, -0.6), (0.16, 1)], 6), needles],
        "hill": [Surface((0.16, 0.3, 0.09), roughness=1).lathe([(1, 0), (0.78, 0.35), (0.55, 0.72), (0.28, 0.96), (0, 1)], 11, rough=0.1)],
        "peak": [Surface((0.12, 0.13, 0.26), roughness=1).lathe([(1, 0), (0.62, 0.36), (0.3, 0.68), (0, 0.68)], 9, rough=0.16), Surface((0.9, 0.9, 1)).lathe([(0.33, 0.66), (0.16, 0.86), (0, 1)], 9, rough=0.1)],
    }
    return {name: glb(name, *surfaces) for name, surfaces in parts.items()}


def scene():
    scene, chance = Scene("A village fair at sunset. Play it, and walk with WASD."), random.Random(3)
    around = lambda radius, degrees, y=0: (radius * math.sin(math.radians(degrees)), y, radius * math.cos(math.radians(degrees)))
    inward = lambda degrees: degrees % 360 - 180
    scene.add("Camera", at=(2.2, 3.3, 12.5), turn=(-3, 8, 0), Camera={"fov": 50.0})
    scene.add("Sun", at=(0, 30, 0), turn=(-27, -48, 0), Light=SUN | {"color": (1, 0.82, 0.6), "intensity": 1.5})
    haze = (0.93, 0.7, 0.66)
    scene.add("Sky", Environment={"sky": (0.24, 0.45, 0.82), "horizon": (1, 0.72, 0.56), "ground": (0.45, 0.42, 0.4), "intensity": 0.85, "fog_color": haze, "fog_density": 0.003, "bloom": 0.4})
    visitor = scene.add("Visitor", at=(2.2, 1, 13), turn=(0, 8, 0), Walker={})
    scene.add("Eyes", visitor, at=(0, 0.7, 0), Camera={"fov": 65.0})

    fountain = scene.model("fountain", None, (-3.4, 0, 2.2), Collider={}, AudioSource={"path": "builtin:sounds/water.wav", "looping": True, "volume": 0.5})
    spray = {"rate": 150.0, "lifetime": 1.05, "velocity": (0, 3.6, 0), "spread": 24.0, "gravity": 9.8, "variety": 0.25, "sizes": [0.07, 0.15], "colors": [(0.7, 0.88, 1)], "opacities": [0.9, 0.7, 0.0], "glow": 0.8}
    scene.add("Spray", fountain, (0, 2.1, 0), Particles=spray)
    pole = scene.add("Maypole", at=(1, 0, -3))
    scene.shape("Pole", "Cylinder", (0.9, 0.84, 0.72), pole, at=(0, 3.2, 0), scale=(0.18, 6.4, 0.18), Collider={})
    for turn in (14, 62, 113, 163):
        scene.model("garland", pole, (0, 6.2, 0), turn)
    scene.add("Glow", pole, at=(0, 3.8, 2.5), Light={"color": (1, 0.62, 0.32), "intensity": 1.1, "range": 10.0, "shadows": False})
    fireflies = {"rate": 14.0, "lifetime": 5.0, "area": (18, 2, 14), "velocity": (0, 0.35, 0), "spread": 80.0, "sizes": [0.0, 0.09, 0.09, 0.0], "colors": [(1, 0.8, 0.35)], "opacities": [1.0], "glow": 4.0}
    scene.add("Fireflies", pole, (0, 1.6, 2), Particles=fireflies)

    people = scene.add("Villagers")

    def villager(at, turn, clip):
        playing = {"clip": clip, "time": chance.uniform(0, 0.75), "speed": chance.uniform(0.85, 1.1)}
        clothes = list(CLOTHES)[scene.children.get(people, 0) % len(CLOTHES)]
        scene.model("villager", people, at, turn, ModelImport={"variant": clothes}, Animator=playing)

    for degrees in range(10, 360, 45):
        x, _, z = around(2.5, degrees)
        villager((1 + x, 0, z - 3), inward(degrees), "Cheer")
    for at, turn, clip in (((3.6, 0, 4.4), -15, "Wave"), ((-0.7, 0, 4.6), 30, "Wave"), ((4.9, 0, 0.9), 110, "Idle"), ((-6.2, 0, 1.2), 60, "Idle"), ((-4.6, 0, -6), 70, "Cheer")):
        villager(at, turn, clip)

    houses = scene.add("Houses")
    smoke = {"rate": 4.0, "lifetime": 5.0, "velocity": (0.25, 0.8, 0), "spread": 10.0, "sizes": [0.5, 2.0], "opacities": [0.0, 0.4, 0.2, 0.0]}
    for degrees, kind in ((104, "house"), (128, "house"), (152, "cottage"), (178, "cottage"), (203, "house"), (228, "cottage"), (253, "house")):
        x, _, z = around(12.6, degrees)
        home = scene.model(kind, houses, (1 + x, 0, z - 3), inward(degrees), Collider={})
        if kind == "cottage":
            scene.add("Smoke", home, (1.15, 6.1, -1), Particles=smoke)
    props = scene.add("Market")
    for at, turn in (((6.4, 0, 0), -62), ((-6.4, 0, -5.2), 55)):
        scene.model("stall", props, at, turn, Collider={})
    for kind, at, turn in (("crate", (6.9, 0, 2.5), 20), ("crate", (6.9, 1, 2.5), -8), ("barrel", (5.9, 0, 3.1), 0), ("barrel", (5.4, 0, -8.6), 0), ("crate", (-2.4, 0, -10.6), 12)):
        scene.model(kind, props, at, turn, RigidBody={}, AudioSource=KNOCK)
    scene.shape("Ball", "Sphere", COLORS[0], props, {"roughness": 0.3}, at=(1.6, 0.25, 4.6), scale=(0.5,) * 3, RigidBody={"damping": 0.3}, Collider={"restitution": 0.6})
    for at in ((4.9, 0, -4.6), (-3.6, 0, -4.2)):
        scene.model("lantern", props, at, Collider={})

    land = scene.add("Land")
    scene.shape("Meadow", "Cube", (0.42, 0.56, 0.3), land, {"roughness": 1.0}, at=(0, -0.55, 0), scale=(900, 1, 900), Collider={})
    for x in range(-11, 14, 4):
        for z in range(-13, 12, 4):
            scene.model("paving", land, (x, 0, z), Collider={"shape": Word("Box")})
    for at, radius, height in (((6, 0, -52), 30, 9), ((-42, 0, -66), 40, 10), ((52, 0, -64), 40, 13)):
        scene.model("hill", land, at, scale=(radius, height, radius), Collider={})
    for x, z, radius, height in ((-150, -230, 110, 66), (-62, -270, 110, 92), (40, -300, 120, 74), (135, -250, 100, 80)):
        scene.model("peak", land, (x, 0, z), x, scale=(radius, height, radius))
    mill = scene.model("mill", land, (5, 8.6, -50), -12, Collider={})
    scene.model("sails", mill, (0, 6.8, 2.2), Spinner={"speed": (0, 0, 24)})
    for n in range(22):
        size = chance.uniform(1.2, 1.9)
        scene.model("pine", land, around(chance.uniform(22, 30), 95 + 8 * n), scale=(size,) * 3)
    for at, size in (((-98, 50, -150), 10), ((-48, 64, -160), 7), ((38, 60, -150), 9)):
        scene.model("cloud", land, at, scale=(size * 1.4, size * 0.6, size))
    return scene.text()
