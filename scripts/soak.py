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
# How far the last quarter's peak may lie above that of the half before it.
GROWTH = {"memory MB": 1.15, "VRAM MB": 1.15, "threads": 1.25, "open files": 1.25}


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout.strip()


class Editor:
    def __init__(self, program, home):
        self.scene, self.trace, self.model = home / "level.ron", home / "trace.jsonl", home / "crate.glb"
        with open(home / "log", "a") as log:
            self.process = subprocess.Popen([program, self.scene, "--trace", self.trace], stderr=log)
        atexit.register(self.process.kill)
        self.window = xdotool("search", "--sync", "--onlyvisible", "--name", "level.* - Khora")
        time.sleep(3)

    def keys(self, *keys):
        for key in keys:
            xdotool("key", key)
            time.sleep(0.4)

    def click(self, x, y):
        xdotool("mousemove", "--window", self.window, x, y, "sleep", 0.3, "click", 1, "sleep", 0.3)

    def drag(self, button):
        xdotool("mousemove", "--window", self.window, random.randint(330, 560), random.randint(150, 280), "mousedown", button)
        for _ in range(4):
            xdotool("sleep", 0.15, "mousemove_relative", "--", random.randint(-25, 25), random.randint(-15, 15))
        xdotool("mouseup", button)

    def edit(self):
        self.keys("ctrl+1")
        self.click(110, random.randint(130, 300))
        self.keys(random.choice(["ctrl+d", "Delete", "ctrl+g", "h", "Next"]), "ctrl+z", "ctrl+shift+z", "ctrl+z")

    def play(self):
        self.keys("F5")
        time.sleep(random.uniform(1, 5))
        self.keys("F5")

    def act(self):
        random.choice([
            self.edit, self.edit, self.play,
            lambda: self.drag(random.choice([1, 2])),
            lambda: self.keys("ctrl+s", "ctrl+r"),
            lambda: self.keys(random.choice(["ctrl+shift+t", "ctrl+2", "Home"])),
            lambda: shutil.copy(random.choice(sorted(ROOT.glob("assets/models/*.glb"))), self.model),
            lambda: xdotool("windowsize", self.window, random.randint(900, 1390), random.randint(560, 840)),
        ])()
        if self.process.poll() is not None:
            sys.exit(f"The editor ended with status {self.process.returncode}.")

    def usage(self):
        proc = Path(f"/proc/{self.process.pid}")
        status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
        with open(self.trace, "rb") as trace:
            trace.seek(max(0, self.trace.stat().st_size - 200_000))
            vram = max(json.loads(line).get("vram_bytes", 0) for line in trace.read().split(b"\n")[1:-1])
        return [int(status["VmRSS"].split()[0]) >> 10, vram >> 20, int(status["Threads"]), len(os.listdir(proc / "fd"))]

    def kill(self):
        self.process.kill()
        self.process.wait()


def soak(editor, minutes):
    print("peak of each quarter:", *GROWTH, sep="  ")
    peaks = []
    for _ in range(4):
        end, samples = time.time() + minutes * 15, []
        while time.time() < end:
            editor.act()
            samples.append(editor.usage())
        peaks.append([max(column) for column in zip(*samples)])
        print(*peaks[-1], f"({len(samples)} actions)", sep="\t", flush=True)
    editor.kill()
    grown = [name for at, name in enumerate(GROWTH) if peaks[3][at] > GROWTH[name] * max(peaks[1][at], peaks[2][at])]
    if grown:
        sys.exit(f"Still growing: {', '.join(grown)}.")


def kills(program, home):
    """Each life names an entity, is killed two seconds or more later, and the next must have that name."""
    for life in range(KILLS + 1):
        editor = Editor(program, home)
        editor.keys("Return", "ctrl+1", "ctrl+s")
        time.sleep(1)
        if life > 0 and f"life {life - 1}." not in editor.scene.read_text():
            sys.exit(f"The edit before kill {life} was lost.")
        if life < KILLS:
            editor.click(110, 130)
            editor.keys("F2")
            xdotool("type", f"life {life}.")
            editor.keys("Return")
            time.sleep(2)
            # Edits, and in some lives saves, go on until the kill.
            keys = random.choice([["l"], ["l", "ctrl+s"]]) * 100
            typist = subprocess.Popen(["xdotool", "key", "--delay", "60", *keys])
            time.sleep(random.uniform(0, 1.5))
            editor.kill()
            typist.kill()
            xdotool("keyup", "l", "keyup", "s", "keyup", "ctrl")
            subprocess.run([program, "check", editor.scene], check=True, stdout=subprocess.DEVNULL)
    editor.kill()
    print(f"{KILLS} kills: the scene was whole, and the edit came back, each time.")


def main(program, minutes):
    home = Path(tempfile.mkdtemp(prefix="khora soak é "))
    print(f"The scene, trace and log are in {home}", flush=True)
    os.environ.update({f"XDG_{kind}_HOME": str(home / f".{kind}") for kind in ["CONFIG", "STATE", "DATA"]})
    os.environ.pop("WAYLAND_DISPLAY", None)
    shutil.copy(ROOT / "assets/models/crate.glb", home)
    (home / "level.ron").write_text((ROOT / "scenes/playground.ron").read_text().replace("builtin:models/crate", "crate"))
    subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL)
    if float(minutes) > 0:
        soak(Editor(program, home), float(minutes))
    kills(program, home)
    shutil.rmtree(home)


if __name__ == "__main__":
    main(*sys.argv[1:])
