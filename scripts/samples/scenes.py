"""The sample scenes, written as the editor writes them."""

import math
import random

from villager import CLOTHES, STRIDE


class Word(str):
    """An enum's variant."""


def Call(variant, **fields):
    """A variant with fields, or with no name a struct."""
    return Word(f"{variant}({', '.join(f'{field}: {ron(value)}' for field, value in fields.items())})")


def ron(value):
    if isinstance(value, list):
        return "[" + ", ".join(map(ron, value)) + "]"
    if isinstance(value, (bool, Word)):
        return str(value).lower() if isinstance(value, bool) else value
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, tuple):
        return "(" + ", ".join(ron(float(part)) for part in value) + ")"
    return repr(round(value, 2) + 0)


class Scene:
    def __init__(self, comment):
        self.comment, self.entries, self.children = comment, {}, {}

    def add(self, name, parent=None, at=None, turn=None, scale=None, **components):
        stem = name.lower().replace(" ", "-")
        key = next(key for n in range(1, 999) if (key := stem if n == 1 else f"{stem}-{n}") not in self.entries)
        order = self.children[parent] = self.children.get(parent, -1) + 1
        placed = {field: value for field, value in (("translation", at), ("rotation", turn), ("scale", scale)) if value and any(value)}
        components = ({"Transform": placed} if placed else {}) | components
        lines = [f'name: "{name}",'] + [f'parent: "{parent}",'] * bool(parent) + [f"order: {order},"] * bool(order)
        fields = lambda values: ", ".join(f"{field}: {ron(value)}" for field, value in values.items())
        if components:
            lines += ["components: {", *(f'    "{kind}": ({fields(values)}),' for kind, values in components.items()), "},"]
        self.entries[key] = "".join(f"            {line}\n" for line in lines)
        return key

    def model(self, name, parent, at, turn=0, **more):
        return self.add(name.capitalize(), parent, at, (0, turn, 0), Model={"path": f"builtin:models/{name}.glb"}, **more)

    def shape(self, name, shape, color, parent=None, material=(), **more):
        return self.add(name, parent, Mesh={"shape": Word(shape)}, Material={"color": color, **dict(material)}, **more)

    def text(self):
        entries = "".join(f'        "{key}": (\n{self.entries[key]}        ),\n' for key in sorted(self.entries))
        return f"// {self.comment}\nScene(\n    version: 1,\n    entities: {{\n{entries}    }},\n)\n"


SUN = {"kind": Word("Directional")}
KNOCK = {"path": "builtin:sounds/knock.wav", "trigger": Word("Impact"), "range": 8.0}
COLORS = [(0.9, 0.35, 0.28), (0.95, 0.7, 0.22), (0.3, 0.68, 0.5), (0.3, 0.55, 0.9), (0.65, 0.45, 0.85)]


def new():
    scene = Scene("A place to start.")
    scene.add("Camera", at=(6, 5, 10), turn=(-23.21, 30.96, 0), Camera={})
    scene.add("Sun", at=(0, 4, 0), turn=(-50, -30, 0), Light=SUN)
    return scene


def courtyard():
    scene = Scene("A courtyard in the evening. Play it, and walk with WASD.")
    scene.add("Camera", at=(7.4, 4.4, 9.6), turn=(-15, 36, 0), Camera={})
    scene.add("Sun", at=(0, 9, 0), turn=(-31, 108, 0), Light=SUN | {"color": (1, 0.85, 0.66), "intensity": 1.45})
    scene.add("Sky", Environment={"sky": (0.36, 0.55, 0.85), "horizon": (0.96, 0.85, 0.74), "ground": (0.5, 0.48, 0.4), "intensity": 0.9, "fog_color": (0.93, 0.84, 0.74), "fog_density": 0.004})
    visitor = scene.add("Visitor", at=(1.5, 1, 6.5), turn=(0, 15, 0), Walker={})
    scene.add("Eyes", visitor, at=(0, 0.7, 0), Camera={"fov": 65.0})
    fountain = scene.model("fountain", None, (0, 0, 0), Collider={}, AudioSource={"path": "builtin:sounds/water.wav", "looping": True, "volume": 0.6})
    gold = {"metallic": 1.0, "roughness": 0.25}
    scene.shape("Ornament", "Cube", (1, 0.78, 0.34), fountain, gold, at=(0, 2.55, 0), turn=(35, 0, 45), scale=(0.45, 0.45, 0.45), Spinner={})
    props = scene.add("Props")
    for at, turn in (((4.4, 0, -6.4), 8), ((5.6, 0, -6.1), -14), ((5.0, 1, -6.3), 24), ((-6.4, 0, 2.0), 15)):
        scene.model("crate", props, at, turn, RigidBody={}, AudioSource=KNOCK)
    for at in ((3.1, 0, -6.7), (-6.7, 0, 3.3), (-5.9, 0, 3.7)):
        scene.model("barrel", props, at, RigidBody={}, AudioSource=KNOCK)
    for at, color in (((3.2, 0.4, 2.4), COLORS[0]), ((-1.8, 0.4, 4.0), COLORS[3])):
        scene.shape("Ball", "Sphere", color, props, {"roughness": 0.3}, at=at, scale=(0.8, 0.8, 0.8), RigidBody={"damping": 0.3}, Collider={"restitution": 0.6})
    garden = scene.add("Garden")
    for at, turn in (((-5.4, 0, -5.2), 0), ((-12.5, 0, 1), 70), ((1.5, 0, -13), 150), ((-12, 0, -11), 220)):
        scene.model("tree", garden, at, turn, Collider={})
    for at in ((-3.4, 0, 3.2), (3.4, 0, -3.2), (-2.2, 0, -6.6)):
        lantern = scene.model("lantern", garden, at, Collider={})
        scene.add("Flame", lantern, at=(0, 2.38, 0), Light={"color": (1, 0.72, 0.42), "intensity": 0.6, "range": 5.5, "shadows": False})
    walls, steps = scene.add("Walls"), (-6, -2, 2, 6)
    for along, (north, west) in zip(steps, (("wall", "wall"), ("arch", "arch"), ("arch", "wall"), ("wall", "arch"))):
        scene.model(north, walls, (along, 0, -8), Collider={})
        scene.model(west, walls, (-8, 0, along), 90, Collider={})
    ground = scene.add("Ground")
    scene.shape("Lawn", "Cube", (0.42, 0.52, 0.27), ground, {"roughness": 1.0}, at=(0, -0.55, 0), scale=(400, 1, 400), Collider={})
    for x in steps:
        for z in steps:
            scene.model("paving", ground, (x, 0, z), Collider={"shape": Word("Box")})
    return scene


def playground():
    scene = Scene("Things that fall, roll and knock. Press Play.")
    scene.add("Camera", at=(7, 6, 13), turn=(-18, 27, 0), Camera={})
    scene.add("Sun", at=(0, 9, 0), turn=(-48, -35, 0), Light=SUN)
    scene.shape("Floor", "Cube", (0.66, 0.68, 0.7), at=(0, -0.5, 0), scale=(40, 1, 40), Collider={})
    scene.shape("Ramp", "Cube", (0.35, 0.4, 0.5), at=(-6, 1.7, 0), turn=(0, 0, -26), scale=(8, 0.3, 3), Collider={})
    scene.shape("Boulder", "Sphere", (0.85, 0.85, 0.9), None, {"metallic": 1.0, "roughness": 0.2}, at=(-8.6, 4.4, 0), scale=(1.7, 1.7, 1.7), RigidBody={"mass": 30.0}, AudioSource=KNOCK | {"pitch": 0.6})
    stack = scene.add("Stack", at=(1.5, 0, 0))
    for level in range(4):
        for place in range(4 - level):
            scene.model("crate", stack, (0, level, (place - (3 - level) / 2) * 1.05), RigidBody={}, AudioSource=KNOCK)
    dominoes = scene.add("Dominoes", at=(-5, 0, 4.5))
    for n in range(10):
        scene.shape("Domino", "Cube", COLORS[n % 5], dominoes, at=(n * 0.9, 0.8, 0), turn=(0, 0, -16 * (n == 0)), scale=(0.2, 1.5, 0.8), RigidBody={}, AudioSource=KNOCK | {"pitch": 1.3 + n / 12})
    scene.shape("Paddle", "Cube", COLORS[1], at=(5.5, 0.4, -4), scale=(5, 0.7, 0.3), RigidBody={"kind": Word("Kinematic")}, Spinner={"speed": (0, 70, 0)})
    rain = scene.add("Ball Spawner", at=(5.5, 6, -4), Spawner={"rate": 1.5, "lifetime": 12.0, "spread": (1.2, 0, 1.2)})
    for n, color in enumerate(COLORS[::2]):
        scene.shape("Ball", "Sphere", color, rain, {"roughness": 0.3}, at=(n - 1, 0, 0), scale=(0.6, 0.6, 0.6), RigidBody={}, Collider={"restitution": 0.7}, AudioSource=KNOCK | {"pitch": 2.0, "volume": 0.5})
    scene.shape("Chime Gate", "Cube", (0.4, 0.85, 1), None, {"opacity": 0.25}, at=(-1.2, 1.25, 0), scale=(0.1, 2.5, 3), Collider={"sensor": True}, AudioSource=KNOCK | {"path": "builtin:sounds/chime.wav"})
    return scene


def stress():
    scene = Scene("A pit that fills with bodies and empties again, so that the agents compete. Press Play.")
    scene.add("Camera", at=(0, 11, 17), turn=(-30, 0, 0), Camera={})
    scene.add("Sun", at=(0, 14, 0), turn=(-42, 50, 0), Light=SUN | {"intensity": 0.7})
    scene.add("Sky", Environment={"sky": (0.25, 0.35, 0.6), "horizon": (0.8, 0.66, 0.6), "intensity": 0.8})
    scene.shape("Floor", "Cube", (0.6, 0.6, 0.64), at=(0, -0.5, 0), scale=(60, 1, 60), Collider={})
    pit = scene.add("Pit")
    for side in range(8):
        x, z = math.sin(side * math.tau / 8), math.cos(side * math.tau / 8)
        scene.shape("Side", "Cube", (0.4, 0.43, 0.5), pit, at=(7 * x, 0.8, 7 * z), turn=(0, side * 45, 0), scale=(6, 1.6, 0.4), Collider={})
        scene.add("Lamp", pit, at=(5.5 * x, 3.5, 5.5 * z), Light={"color": COLORS[side % 5], "intensity": 1.6, "range": 7.0, "shadows": side % 2 == 0})
    scene.shape("Paddle", "Cube", COLORS[1], at=(0, 0.4, 0), scale=(10, 0.8, 0.4), RigidBody={"kind": Word("Kinematic")}, Spinner={"speed": (0, 30, 0)})
    rain = scene.add("Spawner", at=(0, 8, 0), Spawner={"rate": 70.0, "lifetime": 8.0, "limit": 800, "spread": (4, 1.5, 4), "period": 20.0})
    for n, color in enumerate(COLORS):
        sound = {"AudioSource": KNOCK | {"pitch": 1.5, "volume": 0.25}} if n == 0 else {}
        scene.shape("Body", "Sphere" if n == 2 else "Cube", color, rain, at=(n * 0.7 - 1.4, 0, 0), turn=(n * 20, n * 35, 0), scale=(0.55, 0.55, 0.55), RigidBody={}, **sound)
    glow = (1.0, 0.55, 0.2)
    scene.add("Ember", rain, at=(0, 0, 0.8), scale=(0.4, 0.4, 0.4), Mesh={"shape": Word("Sphere")}, RigidBody={},
              Material={"color": glow, "emissive": glow, "emissive_strength": 3.0}, Light={"color": glow, "intensity": 0.08, "range": 4.0, "shadows": False})
    return scene


def rooms():
    scene = Scene("Six rooms with three mistakes in them. Find them with Measure > Survey Level.")
    scene.add("Camera", at=(-10.5, 1.7, -1.5), turn=(-4, -60, 0), Camera={"fov": 60.0})
    scene.add("Sun", at=(0, 12, 0), turn=(-58, 35, 0), Light=SUN | {"intensity": 0.55})
    scene.add("Sky", Environment={"sky": (0.3, 0.42, 0.7), "horizon": (0.85, 0.76, 0.7), "intensity": 0.7})
    names = {(-8, -4): "Hall", (0, -4): "Gallery", (8, -4): "Kitchen", (-8, 4): "Mill", (0, 4): "Store", (8, 4): "Chapel"}
    room = {}
    for (x, z), name in names.items():
        here = room[name] = scene.add(name, at=(x, 0, z))
        for along in (-2, 2):
            for across in (-2, 2):
                scene.model("paving", here, (along, 0, across), Collider={"shape": Word("Box")})
            scene.model("arch" if z > 0 and along > 0 else "wall", here, (along, 0, -4), Collider={})
            scene.model("arch" if x > -8 and along * z < 0 else "wall", here, (-4, 0, along), 90, Collider={})
            if z > 0:
                scene.model("wall", here, (along, 0, 4), Collider={})
            if x > 0:
                scene.model("wall", here, (4, 0, along), 90, Collider={})
        away = math.copysign(3, z)
        scene.model("barrel", here, (3, 0, away), Collider={})
        scene.model("crate", here, (1.8, 0, away), 12 + x, Collider={})
        lantern = scene.model("lantern", here, (-3, 0, away), Collider={})
        scene.add("Flame", lantern, at=(0, 2.38, 0), Light={"color": (1, 0.72, 0.42), "intensity": 0.5, "range": 5.0, "shadows": False})
    smoke = scene.add("Smoke", room["Kitchen"], at=(1, 1.6, 0))
    for sheet in range(16):
        scene.shape("Sheet", "Cube", (0.8, 0.8, 0.82), smoke, {"opacity": 0.03}, at=(sheet * 0.12, 0, 0), scale=(0.01, 3, 6))
    chain = scene.add("Censer", room["Chapel"], at=(0, 2.6, 0), Spinner={"speed": (0, 50, 0)})
    scene.add("Censer Light", chain, at=(0.5, 0, 0), Light={"color": (1, 0.6, 0.3), "intensity": 1.2, "range": 14.0})
    mill = scene.add("Trough", room["Mill"], at=(-0.5, 0, 0))
    for side in range(4):
        x, z = round(math.sin(side * math.pi / 2)), round(math.cos(side * math.pi / 2))
        scene.shape("Board", "Cube", (0.5, 0.36, 0.22), mill, at=(1.5 * x, 0.6, 1.5 * z), turn=(0, side * 90, 0), scale=(3.1, 1.2, 0.1), Collider={})
    scene.shape("Paddle", "Cube", (0.4, 0.3, 0.2), mill, at=(0, 0.15, 0), scale=(2.2, 0.25, 0.15), RigidBody={"kind": Word("Kinematic")}, Spinner={"speed": (0, 25, 0)})
    heap = scene.add("Rubble", room["Mill"], at=(-0.5, 0.5, 0))
    for n in range(128):
        at = ((n % 8 - 3.5) * 0.34, n // 64 * 0.36, (n // 8 % 8 - 3.5) * 0.34)
        scene.shape("Stone", "Cube", (0.6, 0.58, 0.55), heap, at=at, scale=(0.3, 0.3, 0.3), RigidBody={})
    return scene


def crowd():
    scene = Scene("A fair of 400 villagers. Play it, force heat, and watch what the animation agent gives up.")
    scene.add("Camera", at=(5, 4.2, 15.5), turn=(-17, 18, 0), Camera={})
    scene.add("Sun", at=(0, 9, 0), turn=(-42, 55, 0), Light=SUN | {"color": (1, 0.92, 0.8), "intensity": 1.3})
    scene.add("Sky", Environment={"sky": (0.36, 0.55, 0.85), "horizon": (0.92, 0.87, 0.8), "ground": (0.5, 0.48, 0.4)})
    green, chance = scene.add("Green"), random.Random(7)
    scene.shape("Lawn", "Cube", (0.42, 0.52, 0.27), green, {"roughness": 1.0}, at=(0, -0.5, 0), scale=(400, 1, 400), Collider={})
    scene.model("fountain", green, (0, 0, 0), Collider={})
    for n in range(14):
        scene.model("tree", green, (34 * math.sin(1.6 + n * 0.27), 0, 34 * math.cos(1.6 + n * 0.27)), n * 70)

    def villager(parent, radius, around, facing, clip):
        playing = {"clip": clip, "time": chance.uniform(0, 0.75)} | ({} if clip == "Walk" else {"speed": chance.uniform(0.85, 1.15)})
        at, turn = (radius * math.sin(around), 0, radius * math.cos(around)), (math.degrees(around) + facing + 180) % 360 - 180
        return scene.model("villager", parent, at, turn, ModelImport={"variant": chance.choice(list(CLOTHES))}, Animator=playing)

    for radius, count, way in ((4, 14, 1), (6, 20, -1), (8, 26, 1)):
        ring = scene.add("Procession", Spinner={"speed": (0, way * math.degrees(STRIDE / radius), 0)})
        for n in range(count):
            villager(ring, radius, n * math.tau / count, 90 * way, "Walk")
    onlookers = scene.add("Onlookers")
    for n in range(340):
        radius, around = math.sqrt(110 + 2.2 * n), 1.2 + (n * 0.618034 % 1) * 4.4
        villager(onlookers, radius, around, 180 + chance.uniform(-25, 25), chance.choice(["Idle", "Wave", "Cheer"]))
    return scene


def all_scenes():
    return {make.__name__: make().text() for make in (new, courtyard, playground, stress, rooms, crowd)}
