"""The soak and the kills that scripts/soak runs, on a display of their own: soak.py KHORA MINUTES"""

import atexit
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KILLS = 20
SCENES = ["level.ron", "hill.ron"]
SCRIPT = "return {update = function(self, dt) self.entity.Transform.rotation += vector.create(0, 40 * dt, 0) end}\n"
HILL = """Scene(version: 1, entities: {
    "sun": (name: "Sun", components: {"Transform": (rotation: (-50, 30, 0)), "Light": (kind: Directional)}),
    "turning": (order: 1, components: {"Model": (path: "crate.glb"), "Script": (path: "turn.luau")}),
    "other": (order: 2, components: {"Transform": (translation: (3, 1, 0)), "Mesh": (), "Script": (path: "outside.luau")}),
    "ground": (order: 3, components: {"Terrain": ()}),
})"""
# What counts of each quarter, and how far the last one's may lie above that of the half before it.
# VRAM swings from 4 MB to 64 with the strategies, so a leak shows in its least and not in its peak.
GROWTH = {"most memory MB": (max, 1.15), "least VRAM MB": (min, 2), "most threads": (max, 1.25), "most files": (max, 1.25)}


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout.strip()


class Editor:
    """Two scenes in tabs, one of them with a terrain and a script."""

    def __init__(self, program, home):
        self.home, self.trace = home, home / "trace.jsonl"
        with open(home / "log", "a") as log:
            self.process = subprocess.Popen([program, "--trace", self.trace], stderr=log, cwd=home)
        atexit.register(self.process.kill)
        self.window = xdotool("search", "--sync", "--onlyvisible", "--name", " - Khora")
        time.sleep(3)

    def open(self, name):
        self.keys("Escape", "ctrl+o")
        xdotool("type", name)
        self.keys("Return")
        deadline = time.time() + 20
        while name in SCENES and not xdotool("getwindowname", self.window).startswith(name):
            if time.time() > deadline:
                sys.exit(f"{name} did not open.")
            time.sleep(0.2)

    def keys(self, *keys):
        for key in keys:
            xdotool("key", key)
            time.sleep(0.4)

    def click(self, x, y):
        xdotool("mousemove", "--window", self.window, x, y, "sleep", 0.3, "click", 1, "sleep", 0.3)

    def drag(self, button):
        # Near the viewport's middle, where a framed scene lies.
        x, y = (round(side * share) + random.randint(-25, 25) for side, share in zip(self.size(), (0.45, 0.42)))
        xdotool("mousemove", "--window", self.window, x, y, "sleep", 0.3, "mousedown", button)
        for _ in range(4):
            xdotool("sleep", 0.15, "mousemove_relative", "--", random.randint(-25, 25), random.randint(-15, 15))
        xdotool("mouseup", button)

    def edit(self):
        self.keys("ctrl+1")
        self.click(70, random.randint(130, 300))
        self.keys(random.choice(["ctrl+d", "Delete", "ctrl+g", "h", "Next"]), "ctrl+z", "ctrl+shift+z", "ctrl+z")

    def use_tool(self):
        self.keys("ctrl+1", "Escape")
        self.command("Assets")
        self.click(420, self.size()[1] - 180)
        self.click(70, 130)
        self.keys(random.choice("psbnam"))
        self.drag(1)
        self.keys("Escape", "ctrl+z")

    def command(self, name):
        self.keys("ctrl+p")
        xdotool("type", name)
        self.keys("Return")

    def size(self):
        return [int(side) for side in xdotool("getwindowgeometry", self.window).split()[-1].split("x")]

    def write_in_script(self, text):
        self.keys("ctrl+1")
        self.open("turn.luau")
        self.click(520, self.size()[1] - 90)
        self.keys("ctrl+End")
        xdotool("type", "--", f"-- {text}\n")
        self.keys("Escape")

    def change_script_outside(self):
        body = random.choice([SCRIPT, SCRIPT.replace("+=", "-="), SCRIPT.replace("self.entity", "nothing")])
        (self.home / "outside.luau").write_text(body)

    def play(self):
        self.keys("F5")
        time.sleep(random.uniform(1, 5))
        self.keys("F5")

    def act(self):
        random.choice([
            self.edit, self.play, self.use_tool, self.use_tool, self.change_script_outside,
            lambda: self.write_in_script("a note"),
            lambda: change(self, "terrain", None),
            lambda: self.keys("ctrl+Next"),
            lambda: self.open(random.choice(SCENES)),
            lambda: self.keys("ctrl+n", "ctrl+w"),
            lambda: self.drag(random.choice([1, 2])),
            lambda: self.keys("ctrl+s", "ctrl+r"),
            lambda: self.keys(random.choice(["ctrl+shift+t", "ctrl+2", "Home"])),
            lambda: shutil.copy(random.choice(sorted(ROOT.glob("assets/models/*.glb"))), self.home / "crate.glb"),
            lambda: xdotool("windowsize", self.window, random.randint(900, 1390), random.randint(560, 840)),
        ])()
        if self.process.poll() is not None:
            sys.exit(f"The editor ended with status {self.process.returncode}.")

    def usage(self):
        proc = Path(f"/proc/{self.process.pid}")
        status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
        with open(self.trace, "rb") as trace:
            trace.seek(max(0, self.trace.stat().st_size - 200_000))
            records = map(json.loads, trace.read().split(b"\n")[1:-1])
            vram = min(record["vram_bytes"] for record in records if record["type"] == "frame")
        return [int(status["VmRSS"].split()[0]) >> 10, vram >> 20, int(status["Threads"]), len(os.listdir(proc / "fd"))]

    def kill(self):
        self.process.kill()
        self.process.wait()


def soak(editor, minutes):
    print("each quarter:", *GROWTH, sep="  ")
    quarters = []
    for _ in range(4):
        end, samples = time.time() + minutes * 15, []
        while time.time() < end:
            editor.act()
            samples.append(editor.usage())
        quarters.append([pick(column) for (pick, _), column in zip(GROWTH.values(), zip(*samples))])
        print(*quarters[-1], f"({len(samples)} actions)", sep="\t", flush=True)
    editor.open("hill.ron")
    editor.keys("ctrl+s", "Escape", "Escape")
    editor.kill()
    if "a note" not in (editor.home / "turn.luau").read_text() or not any(editor.home.glob("*.terrain")):
        sys.exit("The script was never typed into, or the terrain never sculpted and saved.")
    grown = [name for at, name in enumerate(GROWTH) if quarters[3][at] > GROWTH[name][1] * max(quarters[1][at], quarters[2][at])]
    if grown:
        sys.exit(f"Still growing: {', '.join(grown)}.")


def kills(program, home):
    """Each life changes every open file and is killed two seconds or more later. The next must have each change."""
    heights = None
    for life in range(KILLS + 1):
        editor = Editor(program, home)
        editor.keys("Return", "Return", "ctrl+1")
        for name in SCENES:
            editor.open(name)
            editor.keys("ctrl+s")
        time.sleep(1)
        lost = [name for name in [*SCENES, "turn.luau"] if f"life {life - 1}." not in (home / name).read_text()]
        before, heights = heights, [file.read_bytes() for file in home.glob("*.terrain")]
        if life > 0 and (lost or heights == before):
            sys.exit(f"The edit to {lost or 'the terrain'} before kill {life} was lost.")
        if life < KILLS:
            for name in random.sample([*SCENES, "turn.luau", "terrain"], 4):
                change(editor, name, f"life {life}.")
            time.sleep(2)
            # Edits, and in some lives saves, go on until the kill.
            keys = random.choice([["l"], ["l", "ctrl+s"]]) * 100
            typist = subprocess.Popen(["xdotool", "key", "--delay", "60", *keys])
            time.sleep(random.uniform(0, 1.5))
            editor.kill()
            typist.kill()
            xdotool("keyup", "l", "keyup", "s", "keyup", "ctrl")
            for name in SCENES:
                subprocess.run([program, "check", home / name], check=True, stdout=subprocess.DEVNULL)
    editor.kill()
    print(f"{KILLS} kills: both scenes, the terrain and the script were whole, and each edit came back.")


def change(editor, name, mark):
    if name == "turn.luau":
        return editor.write_in_script(mark)
    editor.open("hill.ron" if name == "terrain" else name)
    if name == "terrain":
        editor.keys("ctrl+1", "Home", "n")
        editor.drag(1)
        return editor.keys("Escape", "w")
    editor.click(70, 130)
    editor.keys("F2")
    xdotool("type", mark)
    editor.keys("Return")


def set_up(program, home):
    shutil.rmtree(home)
    home.mkdir()
    shutil.copy(ROOT / "assets/models/crate.glb", home)
    level = (ROOT / "scenes/playground.ron").read_text().replace("builtin:models/crate", "crate")
    for name, text in (("level.ron", level), ("hill.ron", HILL), ("turn.luau", SCRIPT), ("outside.luau", SCRIPT)):
        (home / name).write_text(text)
    editor = Editor(program, home)
    for name in SCENES:
        editor.open(name)
    return editor


def main(program, minutes):
    home = Path(tempfile.mkdtemp(prefix="khora soak é "))
    print(f"The scenes, trace and log are in {home}", flush=True)
    os.environ.update({f"XDG_{kind}_HOME": str(home / f".{kind}") for kind in ["CONFIG", "STATE", "DATA"]})
    os.environ.pop("WAYLAND_DISPLAY", None)
    subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL)
    if float(minutes) > 0:
        soak(set_up(program, home), float(minutes))
        check_log(home)
    set_up(program, home).kill()
    kills(program, home)
    check_log(home)
    shutil.rmtree(home)


def check_log(home):
    if "panicked" in (home / "log").read_text():
        sys.exit("Something panicked; the log says what.")


if __name__ == "__main__":
    main(*sys.argv[1:])
