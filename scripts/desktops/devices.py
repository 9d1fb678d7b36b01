"""A mouse and a keyboard for a headless wlroots compositor, spoken in Wayland's wire format."""

import os
import socket
import struct
import time

KEYMAP = b'xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" }; xkb_compat { include "complete" }; xkb_symbols { include "pc+us" }; };\0'
# Linux's codes, which follow the rows of the keyboard.
CODES = {letter: first + at for first, row in ((16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm")) for at, letter in enumerate(row)}
CODES |= {"Escape": 1, "Return": 28, "ctrl": 29, "F2": 60, "F5": 63}
LEFT_BUTTON, CONTROL = 0x110, 4
DISPLAY, REGISTRY, CALLBACK, SEAT, POINTERS, KEYBOARDS, POINTER, KEYBOARD = range(1, 9)


class Devices:
    def __init__(self, path, size):
        self.size, self.socket = size, socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self.send(DISPLAY, 1, REGISTRY)
        self.send(DISPLAY, 0, CALLBACK)
        names = self.read_globals()
        for new, interface in ((SEAT, b"wl_seat"), (POINTERS, b"zwlr_virtual_pointer_manager_v1"), (KEYBOARDS, b"zwp_virtual_keyboard_manager_v1")):
            text = interface + b"\0" * (4 - len(interface) % 4)
            self.send(REGISTRY, 0, names[interface], len(interface) + 1, *struct.unpack(f"{len(text) // 4}i", text), 1, new)
        self.send(POINTERS, 0, SEAT, POINTER)
        self.send(KEYBOARDS, 0, SEAT, KEYBOARD)
        keymap = os.memfd_create("keymap")
        os.write(keymap, KEYMAP)
        self.send(KEYBOARD, 0, 1, len(KEYMAP), files=[keymap])

    def send(self, target, request, *words, files=()):
        message = struct.pack(f"IHH{len(words)}i", target, request, 8 + 4 * len(words), *words)
        socket.send_fds(self.socket, [message], files)

    def read_globals(self):
        names, events = {}, self.socket.makefile("rb")
        while True:
            sender, _, size = struct.unpack("IHH", events.read(8))
            body = events.read(size - 8)
            if sender == CALLBACK:
                return names
            name, length = struct.unpack_from("II", body)
            names[body[8 : 7 + length]] = name

    def point(self, request, *words):
        self.send(POINTER, request, now(), *words)
        self.send(POINTER, 4)
        time.sleep(0.3)

    def move_to(self, x, y):
        self.point(1, x, y, *self.size)

    def move_by(self, x, y):
        self.point(0, x << 8, y << 8)

    def button(self, is_down):
        self.point(2, LEFT_BUTTON, int(is_down))

    def click(self, x, y):
        self.move_to(x, y)
        self.button(True)
        self.button(False)

    def hold(self, key, is_down):
        self.send(KEYBOARD, 1, now(), CODES[key], int(is_down))
        if key == "ctrl":
            self.send(KEYBOARD, 2, CONTROL * is_down, 0, 0, 0)

    def keys(self, *chords):
        for chord in chords:
            for is_down, step in ((True, 1), (False, -1)):
                for key in chord.split("+")[::step]:
                    self.hold(key, is_down)
            time.sleep(0.5)


def now():
    return int(time.monotonic() * 1000) % 2**31
