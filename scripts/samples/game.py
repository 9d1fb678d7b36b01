"""The sample game, and the ready-made parts of a game that the Add menu offers."""

import random

from scenes import SUN, Call, Scene, Word

GOLD = (1, 0.82, 0.3)
COIN_SOUND = Call("Sound", path="builtin:sounds/coin.wav")
PLANKS = {"Mesh": {"shape": Word("Cube")}, "Material": {"color": (0.78, 0.55, 0.33), "roughness": 0.9}}


def button(scene, menu, label, height, *actions):
    scene.add(label, menu, OnScreen={"offset": (0, height)}, ScreenButton={}, ScreenText={"text": label, "size": 28.0}, Trigger={"on": Word("Use"), "actions": list(actions)})


def menu(scene, name, heading, **more):
    key = scene.add(name, OnScreen={"anchor": Word("Fill")}, ScreenImage={"color": (0.04, 0.06, 0.12), "opacity": 0.55}, ScreenMenu={}, **more)
    scene.add("Heading", key, OnScreen={"offset": (0, -150)}, ScreenText={"text": heading, "size": 72.0})
    return key


def pause_menu(scene, **more):
    key = menu(scene, "Pause Menu", "Paused", Visibility={"hidden": True}, Trigger={"on": Word("Input"), **more, "actions": [Word("Toggle")]})
    for row, (label, action) in enumerate((("Resume", Call("Hide", target=key)), ("Restart", Word("Restart")), ("Settings", Word("Settings")), ("Quit", Word("Quit")))):
        button(scene, key, label, -40 + 70 * row, action)


def character(scene, at=None):
    scene.add("Character", at=at, turn=(0, 180, 0), Model={"path": "builtin:models/villager.glb"}, Character={}, Respawn={})
    scene.add("Follow Camera", at=(0, 3.2, 6.6), turn=(-18, 0, 0), Camera={}, FollowCamera={})


def coin(scene, parent=None, at=(0, 0.9, 0)):
    sparks = {"emitting": False, "burst": 18, "lifetime": 0.6, "velocity": (0, 4, 0), "spread": 180.0, "drag": 3.0, "sizes": [0.22, 0.0], "colors": [GOLD], "glow": 3.0}
    actions = [Call("Count", counter="coins"), COIN_SOUND, Word("Burst"), Word("Destroy")]
    scene.model("coin", parent, at, Spinner={"speed": (0, 140, 0)}, Bobber={}, Particles=sparks, Trigger={"actions": actions})


def checkpoint(scene, parent=None, at=(0, 0, 0)):
    key = scene.add("Checkpoint", parent, at, Checkpoint={}, Collider={"shape": Word("Box"), "scale": (3, 4, 3), "sensor": True})
    scene.model("flag", key, (0, 0, 0))
    return key


def moving_platform(scene, parent=None, at=(0, 0.15, 0), **mover):
    scene.add("Moving Platform", parent, at, scale=(2.4, 0.3, 2.4), **PLANKS, Collider={}, Mover=mover)


def pieces():
    top_left = {"anchor": Word("TopLeft"), "offset": (32, 24)}
    makers = {
        "character": character,
        "coin": coin,
        "trigger": lambda it: it.add("Trigger", at=(0, 1, 0), scale=(2, 2, 2), Collider={"shape": Word("Box"), "sensor": True}, Trigger={}),
        "checkpoint": checkpoint,
        "moving-platform": moving_platform,
        "particles": lambda it: it.add("Particles", at=(0, 0.2, 0), Particles={"colors": [GOLD, (1, 0.3, 0.1)], "glow": 2.0}),
        "text": lambda it: it.add("Text", OnScreen=top_left, ScreenText={"text": "Coins: {coins}"}),
        "image": lambda it: it.add("Image", OnScreen={}, ScreenImage={}),
        "bar": lambda it: it.add("Bar", OnScreen={"anchor": Word("TopRight"), "offset": (-32, 32)}, ScreenBar={"counter": "coins", "full": 10.0}),
        "button": lambda it: button(it, None, "Button", 0),
        "pause-menu": pause_menu,
    }
    scenes = {name: Scene("One of the parts that the Add menu offers.") for name in makers}
    for name, make in makers.items():
        make(scenes[name])
    return {name: scene.text() for name, scene in scenes.items()}


def sky_garden():
    scene, chance = Scene("A whole small game: gather the coins to open the gate, and reach the fountain."), random.Random(5)
    character(scene, (0, 0, 2))
    scene.add("Sun", at=(0, 9, 0), turn=(-48, 35, 0), Light=SUN | {"color": (1, 0.94, 0.82), "intensity": 1.25})
    haze = (0.76, 0.87, 1)
    scene.add("Sky", Environment={"sky": (0.3, 0.55, 0.95), "horizon": (0.86, 0.93, 1), "ground": (0.52, 0.7, 0.95), "fog_color": haze, "fog_density": 0.007})
    land, coins, props, clouds = (scene.add(name) for name in ("Islands", "Coins", "Props", "Clouds"))
    for x, y, z, radius in ((0, 0, 0, 5), (0, 0.6, -9, 2.2), (4, 1.2, -13.5, 2.2), (4, 1.2, -29, 5), (-5.5, 1.2, -29, 2), (4, 1.2, -44, 6)):
        scene.add("Island", land, (x, y, z), (0, chance.uniform(0, 90), 0), (radius, radius * 0.6 + 0.8, radius), Model={"path": "builtin:models/island.glb"}, Collider={})
    moving_platform(scene, land, (4, 1.05, -17.2), points=[(0, 0, -5.3)], rest=1.0)
    scene.add("Bridge", land, (4, 1.04, -36), scale=(2.4, 0.3, 5.4), **PLANKS, Collider={})
    for at in ((0, 0.9, -1.5), (-2.5, 0.9, -2), (0, 1.5, -9), (4, 2.1, -13.5), (4, 2.1, -20), (4, 2.1, -29), (-5.5, 2.1, -29), (-5.5, 5.6, -30)):
        coin(scene, coins, at)
    checkpoint(scene, props, (5.6, 1.2, -26))
    throw = [Call("Set", target="character", field="Character.velocity.y", value=14.0), Call("Sound", path="builtin:sounds/spring.wav"), Word("Burst")]
    ring = {"emitting": False, "burst": 24, "lifetime": 0.5, "velocity": (0, 5, 0), "spread": 70.0, "drag": 3.0, "sizes": [0.2, 0.5]}
    scene.shape("Spring", "Cylinder", (0.95, 0.3, 0.4), props, at=(-5.5, 1.28, -30), scale=(1.1, 0.16, 1.1), Collider={}, Particles=ring, Trigger={"on": Call("Touch", **{"from": Word("Above")}), "actions": throw})
    scene.model("arch", props, (4, 1.2, -39.6), Collider={})
    for side in (-1, 1):
        scene.model("wall", props, (4 + 3 * side, 1.2, -39.6), scale=(0.5, 1, 1), Collider={})
    opens = [Call("Sound", path="builtin:sounds/chime.wav"), Call("Move", by=(0, -3.3, 0), seconds=1.5), Call("Show", target="hint"), Call("Wait", seconds=3.0), Call("Hide", target="hint")]
    scene.add("Gate", props, (4, 2.8, -39.6), scale=(2.5, 3.2, 0.2), **PLANKS, Collider={}, Trigger={"on": Call("Counter", name="coins", reaches=8.0), "actions": opens})
    spray = {"rate": 160.0, "lifetime": 1.1, "velocity": (0, 4.2, 0), "spread": 20.0, "gravity": 9.8, "variety": 0.25, "sizes": [0.08, 0.16], "colors": [(0.75, 0.9, 1)], "opacities": [0.9, 0.7, 0.0]}
    fountain = scene.model("fountain", props, (4, 1.2, -45.5), Collider={}, AudioSource={"path": "builtin:sounds/water.wav", "looping": True, "volume": 0.5})
    scene.add("Spray", fountain, (0, 2.1, 0), Particles=spray)
    confetti = {"emitting": False, "burst": 300, "lifetime": 2.5, "velocity": (0, 9, 0), "spread": 55.0, "gravity": 6.0, "drag": 1.2, "sizes": [0.2], "colors": [GOLD, (1, 0.4, 0.5), (0.4, 0.7, 1)], "glow": 1.5}
    wins = [Call("Signal", name="won"), Word("Burst"), Call("Sound", path="builtin:sounds/chime.wav"), Call("SetCounter", counter="playing"), Call("Wait", seconds=1.5), Call("Show", target="ending")]
    scene.add("Goal", props, (4, 2.5, -45.5), Collider={"shape": Word("Box"), "scale": (5.4, 3, 5.4), "sensor": True}, Particles=confetti, Trigger={"once": True, "needs": Call("", counter="coins", at_least=8.0), "actions": wins})
    for at in ((-3.6, 0, 0.6), (3.3, 0, -1.6), (7.2, 1.2, -30.5), (0.2, 1.2, -46), (7.8, 1.2, -46.5)):
        scene.model("tree", props, at, chance.uniform(0, 360), scale=(0.6,) * 3, Collider={})
    for at in ((2.8, 0, 2.2), (3.4, 0, 1.0), (1.2, 1.2, -31.5)):
        scene.model(chance.choice(["crate", "barrel"]), props, at, chance.uniform(0, 90), RigidBody={})
    for n in range(16):
        side, size = (-1, 1)[n % 2], chance.uniform(1.6, 3.6)
        at = (2 + side * chance.uniform(11, 26), chance.uniform(-9, 3), 6 - 4.4 * n)
        scene.model("cloud", clouds, at, chance.uniform(0, 360), scale=(size,) * 3, Bobber={"height": 0.4, "period": 6.0, "variety": 0.8})

    scene.add("Score", OnScreen={"anchor": Word("TopLeft"), "offset": (32, 22)}, ScreenText={"text": "Coins {coins} / 8", "size": 34.0})
    scene.add("Progress", OnScreen={"anchor": Word("TopLeft"), "offset": (32, 68), "size": (190, 16)}, ScreenBar={"counter": "coins", "full": 8.0, "color": GOLD})
    scene.add("Time", OnScreen={"anchor": Word("TopRight"), "offset": (-32, 22)}, ScreenText={"text": "{time:1} s", "size": 34.0}, Script={"path": "builtin:scripts/stopwatch.luau"})
    scene.add("Hint", OnScreen={"anchor": Word("Top"), "offset": (0, 110)}, ScreenText={"text": "The gate is open", "size": 44.0}, Visibility={"hidden": True})
    title = menu(scene, "Title", "Sky Garden")
    scene.add("Rules", title, OnScreen={"offset": (0, -75)}, ScreenText={"text": "Gather eight coins to open the gate. WASD runs, Space jumps.", "size": 24.0})
    button(scene, title, "Start", 10, Call("Hide", target=title), Call("SetCounter", counter="playing", to=1.0))
    button(scene, title, "Settings", 80, Word("Settings"))
    button(scene, title, "Quit", 150, Word("Quit"))
    pause_menu(scene, needs=Call("", counter="playing"))
    ending = menu(scene, "Ending", "Well done!", Visibility={"hidden": True})
    scene.add("Result", ending, OnScreen={"offset": (0, -70)}, ScreenText={"text": "{time:1} seconds. Your best is {best:1}.", "size": 30.0})
    button(scene, ending, "Again", 10, Word("Restart"))
    button(scene, ending, "Quit", 80, Word("Quit"))
    return scene.text()
