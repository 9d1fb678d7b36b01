"""The checks that scripts/wayland runs: wayland.py KHORA"""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from devices import Devices

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SIZE, HERTZ = (1400, 860), 75
CONFIG = f"""
xwayland disable
default_border none
output HEADLESS-1 mode --custom {SIZE[0]}x{SIZE[1]}@{HERTZ}Hz
for_window [title="^Files$"] floating enable, resize set 200 100, move position 1100 600
"""


def start(*command, **more):
    process = subprocess.Popen(command, **more)
    atexit.register(process.kill)
    return process


def expect(what, holds):
    end = time.time() + 60
    while not holds():
        if time.time() > end:
            subprocess.run(["grim", "failure.png"])
            sys.exit(f"FAILED: {what}")
        time.sleep(0.2)
    print(f"ok: {what}", flush=True)


def sway(*words):
    return subprocess.run(["swaymsg", *words], check=True, capture_output=True, text=True).stdout


def start_sway(home):
    runtime = home / "run"
    runtime.mkdir(0o700)
    (runtime / "config").write_text(CONFIG)
    os.environ.pop("DISPLAY", None)
    os.environ.update(XDG_RUNTIME_DIR=str(runtime), WLR_BACKENDS="headless", WLR_RENDERER="pixman", SWAYSOCK=str(runtime / "sway"))
    # sway does not run as root.
    user = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}
    if user:
        home.chmod(0o755)
        shutil.chown(runtime, **user)
    start("sway", "--config", runtime / "config", stderr=open("sway.log", "w"), **user)
    expect("sway starts", lambda: (runtime / "sway").exists() and (runtime / "wayland-1").exists())
    os.environ["WAYLAND_DISPLAY"] = "wayland-1"
    return Devices(runtime / "wayland-1", SIZE)


def records(trace, kind):
    lines = Path(trace).read_text().split("\n")[:-1] if Path(trace).exists() else []
    return [record for record in map(json.loads, lines) if record["type"] == kind]


def is_in_phase(trace, phase):
    return lambda: [frame["phase"] for frame in records(trace, "frame")[-1:]] == [phase]


def hide_show_and_close(name, process, trace, phase):
    expect(f"{name} knows the display's rate", lambda: f"refreshes at {HERTZ} Hz" in Path(trace).with_suffix(".log").read_text())
    for workspace, wanted in (("2", "background"), ("1", phase), ("2", "background")):
        sway("workspace", workspace)
        expect(f"{name} is in {wanted} while workspace {workspace} shows", is_in_phase(trace, wanted))
    sway(f"[pid={process.pid}] kill")
    expect(f"{name} closes while it is hidden", lambda: process.poll() == 0)
    sway("workspace", "1")


def use_editor(khora, hands):
    scene = Path("level.ron")
    shutil.copy(ROOT / "scenes/new.ron", scene)
    editor = start(khora, scene, "--trace", "editor.jsonl", stderr=open("editor.log", "w"))
    expect("the editor opens", is_in_phase("editor.jsonl", "editing"))
    hands.click(80, 122)
    hands.keys("F2", *"dusk", "Return", "ctrl+s")
    expect("a click, typing and a save reach the file", lambda: '"dusk"' in scene.read_text())
    hands.keys("ctrl+c", "ctrl+v", "ctrl+s")
    expect("the clipboard carries an entity", lambda: scene.read_text().count('"Light"') == 2)

    for name in ("café crate.glb", "second.glb"):
        files = start(sys.executable, HERE / "drag_source.py", Path(shutil.copy(ROOT / "assets/models/crate.glb", name)).resolve(), stderr=subprocess.DEVNULL)
        expect("another program opens", lambda: '"Files"' in sway("-t", "get_tree"))
        time.sleep(1)
        hands.move_to(1200, 650)
        hands.button(True)
        for x in (1170, 1130, 900, 640):
            hands.move_to(x, 350 + x // 4)
        hands.button(False)
        expect("a dropped model changes the scene", lambda: "level.ron *" in sway("-t", "get_tree"))
        files.kill()
        time.sleep(1)
        hands.keys("ctrl+s")
        expect(f"{name} is in the file", lambda: name in scene.read_text())
    subprocess.run(["grim", "editor.png"], check=True)
    hide_show_and_close("the editor", editor, "editor.jsonl", "editing")


def play_game(khora, hands):
    subprocess.run([khora, "pack", shutil.copy(ROOT / "scenes/sky-garden.ron", "garden.ron"), "-o", "garden"], check=True)
    game = start("./garden", "--trace", "game.jsonl", "--record", "game.input", "--save-state", "end.ron", stderr=open("game.log", "w"))
    expect("the packed game opens at its title", is_in_phase("game.jsonl", "menu"))
    hands.click(SIZE[0] // 2, SIZE[1] // 2 + 12)
    expect("a click on Start begins it", is_in_phase("game.jsonl", "simulation"))
    hands.hold("w", True)
    time.sleep(0.6)
    hands.hold("w", False)
    for _ in range(3):
        hands.move_by(40, 0)
    subprocess.run(["grim", "game.png"], check=True)
    hide_show_and_close("the game", game, "game.jsonl", "simulation")
    expect("the captured mouse looked round", lambda: " look " in Path("game.input").read_text())
    place = subprocess.run([khora, "get", "end.ron", "character", "Transform.translation.z"], check=True, capture_output=True).stdout
    expect("W walked", lambda: float(place) < 1.9)


def main(khora):
    khora, home = Path(khora).resolve(), Path(tempfile.mkdtemp(prefix="khora-wayland-"))
    print(f"The files, logs and screenshots are in {home}", flush=True)
    os.chdir(home)
    os.environ["RUST_LOG"] = "khora=debug"
    os.environ.update({f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in ["CONFIG", "STATE", "DATA"]})
    hands = start_sway(home)
    use_editor(khora, hands)
    play_game(khora, hands)


if __name__ == "__main__":
    main(*sys.argv[1:])
