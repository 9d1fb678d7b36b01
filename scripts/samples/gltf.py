"""Writes a glTF binary."""

import json
import struct

KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"B": 5121, "H": 5123, "f": 5126}
VERTICES, INDICES = 34962, 34963


class Glb:
    def __init__(self):
        self.root, self.binary = {}, bytearray()

    def push(self, array, item):
        self.root.setdefault(array, []).append(item)
        return len(self.root[array]) - 1

    def view(self, data, **more):
        self.binary.extend(bytes(-len(self.binary) % 4))
        self.binary.extend(data)
        return self.push("bufferViews", {"buffer": 0, "byteOffset": len(self.binary) - len(data), "byteLength": len(data)} | more)

    def accessor(self, rows, component="f", **view):
        layout = f"<{len(rows[0])}{component}"
        data = b"".join(struct.pack(layout, *row) for row in rows)
        columns = list(zip(*struct.iter_unpack(layout, data)))
        shape = {"componentType": COMPONENTS[component], "count": len(rows), "type": KINDS[len(columns)]}
        return self.push("accessors", {"bufferView": self.view(data, **view)} | shape | {"min": list(map(min, columns)), "max": list(map(max, columns))})

    def finish(self, roots):
        self.binary.extend(bytes(-len(self.binary) % 4))
        self.root |= {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": roots}], "buffers": [{"byteLength": len(self.binary)}]}
        text = json.dumps(self.root, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I", len(text)) + b"JSON" + text + struct.pack("<I", len(self.binary)) + b"BIN\0" + self.binary
        return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks
