"""A small figure with a skin, a morph, clothes in several colours, and clips. It faces +Z."""

import math
from math import cos, sin, tau

from gltf import INDICES, VERTICES, Glb
from models import Surface

SIDES = {"l": 1, "r": -1}
# Each bone's parent, and where it stands in the model.
BONES = {"hips": (None, (0, 0.82, 0)), "chest": ("hips", (0, 1.0, 0)), "head": ("chest", (0, 1.36, 0)), "feather": ("head", (0.15, 1.66, 0))}
for side, x in SIDES.items():
    BONES |= {
        f"arm.{side}": ("chest", (0.27 * x, 1.27, 0)), f"forearm.{side}": (f"arm.{side}", (0.27 * x, 1.03, 0)), f"hand.{side}": (f"forearm.{side}", (0.27 * x, 0.8, 0)),
        f"leg.{side}": ("hips", (0.1 * x, 0.78, 0)), f"shin.{side}": (f"leg.{side}", (0.1 * x, 0.44, 0)), f"foot.{side}": (f"shin.{side}", (0.1 * x, 0.1, 0)),
    }
CLOTHES = {"Red": (0.55, 0.09, 0.06), "Ochre": (0.7, 0.42, 0.06), "Green": (0.1, 0.33, 0.14), "Blue": (0.08, 0.2, 0.55), "Plum": (0.3, 0.1, 0.35)}
SKIN, LEATHER, LINEN, DARK = (0.72, 0.43, 0.27), (0.13, 0.07, 0.035), (0.6, 0.55, 0.43), (0.02, 0.015, 0.015)
KEYS = 24
# How far one round of the walk carries it.
STRIDE = 1.3


def pieces():
    """Each piece's shape, its colour (None for the clothes'), and the bones that it runs along, from the top."""
    yield Surface().lathe([(0, 0.66), (0.25, 0.66), (0.19, 0.9), (0.18, 1.0), (0.22, 1.2), (0.2, 1.31), (0, 1.37)], 10), None, ("chest", "hips")
    yield Surface().lathe([(0.18, 0.88), (0.205, 0.88), (0.2, 0.94), (0.17, 0.94)], 10), LEATHER, ("hips",)
    yield Surface().lathe([(0, 1.34), (0.11, 1.36), (0.17, 1.46), (0.17, 1.6), (0, 1.62)], 10), SKIN, ("head",)
    yield Surface().box((0, 1.48, 0.175), (0.045, 0.05, 0.05)), SKIN, ("head",)
    yield Surface().lathe([(0, 1.6), (0.28, 1.59), (0.17, 1.65), (0.11, 1.78), (0, 1.83)], 10), None, ("head",)
    yield Surface().prism([(0.14, 1.66), (0.17, 1.65), (0.26, 1.8), (0.25, 1.9), (0.18, 1.8)], 0.02), LINEN, ("feather",)
    for side, x in SIDES.items():
        arm, leg = (0.27 * x, 0, 0), (0.1 * x, 0, 0)
        yield Surface().box((0.07 * x, 1.53, 0.155), (0.035, 0.045, 0.02)), DARK, ("head",)
        yield Surface().lathe([(0, 0.82), (0.05, 0.82), (0.055, 0.96), (0.06, 1.03), (0.065, 1.1), (0.075, 1.27), (0, 1.33)], 7, arm), None, (f"arm.{side}", f"forearm.{side}")
        yield Surface().lathe([(0, 0.7), (0.055, 0.74), (0.055, 0.8), (0, 0.84)], 6, arm), SKIN, (f"hand.{side}",)
        yield Surface().lathe([(0.055, 0.1), (0.065, 0.37), (0.07, 0.44), (0.075, 0.51), (0.09, 0.78)], 7, leg), LINEN, (f"leg.{side}", f"shin.{side}")
        yield Surface().box((0.1 * x, 0.07, 0.04), (0.14, 0.14, 0.26)), LEATHER, (f"foot.{side}",)


def walk(turn, ahead=0.0):
    """At so much of a round, each moving bone's turn about X, Y and Z, and the hips' shift."""
    pose = {"chest": (0.06, 0.14 * sin(turn), 0), "head": (0, -0.1 * sin(turn), 0), "feather": (0.3 * sin(2 * turn), 0, 0)}
    for side, x in SIDES.items():
        swing = x * sin(turn)
        pose |= {f"leg.{side}": (-0.1 - 0.5 * swing, 0, 0), f"shin.{side}": (0.1 + 0.9 * max(0, x * cos(turn + 0.4)) ** 2, 0, 0), f"foot.{side}": (0.2 * swing, 0, 0),
                 f"arm.{side}": (0.55 * swing, 0, 0.1 * x), f"forearm.{side}": (-0.4 + 0.25 * swing, 0, 0)}
    return pose, (0, 0.025 * cos(2 * turn) - 0.025, ahead * turn / tau)


def idle(turn):
    arms = {f"arm.{side}": (0, 0, x * (0.1 + 0.02 * sin(2 * turn))) for side, x in SIDES.items()}
    return arms | {"chest": (0.02 * sin(2 * turn), 0, 0), "head": (0, 0.45 * sin(turn), 0), "feather": (0.15 * sin(3 * turn), 0, 0)}, (0, 0, 0)


def wave(turn):
    pose = {"arm.r": (0, 0, -2.3), "forearm.r": (0, 0, -0.4 + 0.45 * sin(2 * turn)), "hand.r": (0, 0, 0.3 * sin(2 * turn - 0.8)), "arm.l": (0, 0, 0.12)}
    return pose | {"chest": (0, 0, -0.05 + 0.03 * sin(2 * turn)), "head": (0, 0, 0.08 * sin(turn))}, (0, 0, 0)


def cheer(turn):
    crouch, pose = max(0, -sin(turn)), {"feather": (0, 0, 0.4 * cos(turn))}
    for side, x in SIDES.items():
        pose |= {f"arm.{side}": (0, 0, x * (2.2 + 0.45 * sin(turn))), f"forearm.{side}": (0, 0, 0.35 * x),
                 f"leg.{side}": (-0.6 * crouch, 0, 0), f"shin.{side}": (1.2 * crouch, 0, 0), f"foot.{side}": (-0.6 * crouch, 0, 0)}
    return pose, (0, 0.2 * max(0, sin(turn)) - 0.68 * (1 - cos(0.6 * crouch)), 0)


def jump(turn):
    """From leaving the ground to a pose that it can hold."""
    risen, pose = min(1, 2 * turn / tau), {"chest": (0.1, 0, 0), "feather": (-0.5, 0, 0)}
    for side, x in SIDES.items():
        pose |= {f"arm.{side}": (0, 0, x * (0.5 + 1.1 * risen)), f"leg.{side}": ((-0.3 - 0.5 * x) * risen, 0, 0), f"shin.{side}": (0.9 * risen, 0, 0)}
    return pose, (0, 0, 0)


CLIPS = {"Idle": (idle, 4.0), "Walk": (walk, 1.0), "March": (lambda turn: walk(turn, STRIDE), 1.0), "Wave": (wave, 1.5), "Cheer": (cheer, 0.75), "Jump": (jump, 0.4)}


def quaternion(x, y, z):
    """No bone turns far about two axes at once, so the three are taken as one turn."""
    angle = math.hypot(x, y, z)
    return (*(part * sin(angle / 2) / (angle or 1) for part in (x, y, z)), cos(angle / 2))


def primitive(file, parts):
    columns, indices = {name: [] for name in ("POSITION", "NORMAL", "COLOR_0", "JOINTS_0", "WEIGHTS_0")}, []
    blink = []
    for surface, color, bones in parts:
        indices += [(len(blink) + index,) for index in surface.indices]
        joint = min(BONES[bone][1][1] for bone in bones) if bones[0] != "chest" else BONES["chest"][1][1]
        for vertex in surface.vertices:
            upper = min(1, max(0, 0.5 + (vertex[1] - joint) / 0.125)) if len(bones) > 1 else 1
            weights = (round(upper * 64) / 64, 1 - round(upper * 64) / 64, 0, 0)
            joints = [list(BONES).index(bone) if weight else 0 for bone, weight in zip(bones * 4, weights)]
            for column, row in zip(columns.values(), (vertex[:3], vertex[3:6], color or (1, 1, 1), joints, weights)):
                column.append(row)
            blink.append((0, 0.85 * (1.53 - vertex[1]) * (color == DARK), 0))
    attributes = {name: file.accessor(rows, "B" if name == "JOINTS_0" else "f", target=VERTICES) for name, rows in columns.items()}
    return {"attributes": attributes, "indices": file.accessor(indices, "H", target=INDICES), "targets": [{"POSITION": file.accessor(blink, target=VERTICES)}]}


def animation(file, name, body):
    move, seconds = CLIPS[name]
    keys = [move(tau * key / KEYS) for key in range(KEYS + 1)]
    times = file.accessor([(seconds * key / KEYS,) for key in range(KEYS + 1)])
    tracks = [(list(BONES).index(bone), "rotation", [quaternion(*pose[bone]) for pose, _ in keys]) for bone in keys[0][0]]
    tracks.append((0, "translation", [tuple(map(sum, zip(BONES["hips"][1], shift))) for _, shift in keys]))
    if name == "Idle":
        tracks.append((body, "weights", [(float(key == KEYS // 2),) for key in range(KEYS + 1)]))
    return {"name": name, "samplers": [{"input": times, "output": file.accessor(rows)} for _, _, rows in tracks],
            "channels": [{"sampler": index, "target": {"node": node, "path": path}} for index, (node, path, _) in enumerate(tracks)]}


def villager():
    file = Glb()
    for name, (parent, at) in BONES.items():
        children = [index for index, (above, _) in enumerate(BONES.values()) if above == name]
        origin = BONES[parent][1] if parent else (0, 0, 0)
        file.push("nodes", {"name": name, "translation": [round(a - b, 3) for a, b in zip(at, origin)]} | ({"children": children} if children else {}))
    material = lambda color: file.push("materials", {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0, "roughnessFactor": 0.85}})
    mappings = [{"material": material(color), "variants": [index]} for index, color in enumerate(CLOTHES.values())]
    clothes = primitive(file, [it for it in pieces() if not it[1]]) | {"material": 0, "extensions": {"KHR_materials_variants": {"mappings": mappings}}}
    rest = primitive(file, [it for it in pieces() if it[1]]) | {"material": material((1, 1, 1))}
    unbinding = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *(-part for part in at), 1) for _, at in BONES.values()]
    skin = file.push("skins", {"joints": list(range(len(BONES))), "inverseBindMatrices": file.accessor(unbinding)})
    body = file.push("nodes", {"name": "body", "skin": skin, "mesh": file.push("meshes", {"primitives": [clothes, rest], "extras": {"targetNames": ["Blink"]}})})
    file.root |= {"animations": [animation(file, name, body) for name in CLIPS], "extensionsUsed": ["KHR_materials_variants"],
                  "extensions": {"KHR_materials_variants": {"variants": [{"name": name} for name in CLOTHES]}}}
    return file.finish([0, body])
