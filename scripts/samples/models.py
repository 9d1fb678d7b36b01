"""The built-in kit, as glTF binaries. Each model stands on its origin, but for those that float."""

import math
import random
import struct

import textures
from gltf import INDICES, VERTICES, Glb


class Surface:
    """Flat-shaded faces of one material, whose texture is laid along the nearest axes."""

    def __init__(self, color=(1, 1, 1), texture=None, metres=1.0, roughness=0.85, metallic=0.0, glow=None):
        self.look = (color, texture, roughness, metallic, glow)
        self.metres, self.vertices, self.indices = metres, [], []

    def face(self, *points):
        pairs = list(zip(points, points[1:] + points[:1]))
        normal = [sum((a[j] - b[j]) * (a[k] + b[k]) for a, b in pairs) for j, k in ((1, 2), (2, 0), (0, 1))]
        length = math.hypot(*normal)
        if length < 1e-9:
            return
        u, v = ((2, 1), (0, 2), (0, 1))[max(range(3), key=lambda axis: abs(normal[axis]))]
        first = len(self.vertices)
        self.vertices += [(*p, *(n / length for n in normal), p[u] / self.metres, -p[v] / self.metres) for p in points]
        self.indices += [first + i for n in range(1, len(points) - 1) for i in (0, n, n + 1)]

    def prism(self, outline, depth, z=0.0):
        """A convex outline in X and Y, counter-clockwise, drawn out along Z."""
        front, back = ([(x, y, z + side * depth / 2) for x, y in outline] for side in (1, -1))
        self.face(*front)
        self.face(*back[::-1])
        for i in range(len(outline)):
            self.face(back[i - 1], back[i], front[i], front[i - 1])
        return self

    def box(self, centre, size):
        (x, y, z), (w, h) = centre, (size[0] / 2, size[1] / 2)
        return self.prism([(x - w, y - h), (x + w, y - h), (x + w, y + h), (x - w, y + h)], size[2], z)

    def lathe(self, profile, sides, at=(0, 0, 0), rough=0.0):
        """Pairs of radius and height, from the bottom up and then inward."""
        jitter = random.Random(len(self.vertices))
        turns = [(side + 0.5) / sides * math.tau for side in range(sides)]
        point = lambda r, y, turn: (at[0] + r * math.sin(turn), at[1] + y, at[2] + r * math.cos(turn))
        rings = [[point(r * (1 + jitter.uniform(-rough, rough)), y, turn) for turn in turns] for r, y in profile]
        for low, high in zip(rings, rings[1:]):
            for i in range(sides):
                self.face(low[i - 1], low[i], high[i], high[i - 1])
        return self


def glb(name, *surfaces):
    file = Glb()
    root, push = file.root, file.push

    def primitive(surface):
        color, texture, roughness, metallic, glow = surface.look
        pbr = {"baseColorFactor": [*color, 1], "roughnessFactor": roughness, "metallicFactor": metallic}
        material = {"pbrMetallicRoughness": pbr}
        if texture:
            image = push("images", {"bufferView": file.view(texture), "mimeType": "image/png"})
            pbr["baseColorTexture"] = {"index": push("textures", {"source": image})}
        if glow:
            root["extensionsUsed"] = ["KHR_materials_emissive_strength"]
            material |= {"emissiveFactor": color, "extensions": {root["extensionsUsed"][0]: {"emissiveStrength": glow}}}
        data = b"".join(struct.pack("<8f", *vertex) for vertex in surface.vertices)
        columns = list(zip(*struct.iter_unpack("<8f", data)))[:3]
        floats = {"bufferView": file.view(data, byteStride=32, target=VERTICES), "componentType": 5126, "count": len(surface.vertices)}
        attributes = {
            "POSITION": push("accessors", floats | {"type": "VEC3", "min": list(map(min, columns)), "max": list(map(max, columns))}),
            "NORMAL": push("accessors", floats | {"type": "VEC3", "byteOffset": 12}),
            "TEXCOORD_0": push("accessors", floats | {"type": "VEC2", "byteOffset": 24}),
        }
        listed = file.view(struct.pack(f"<{len(surface.indices)}H", *surface.indices), target=INDICES)
        indices = push("accessors", {"bufferView": listed, "componentType": 5123, "count": len(surface.indices), "type": "SCALAR"})
        return {"attributes": attributes, "indices": indices, "material": push("materials", material)}

    mesh = push("meshes", {"primitives": [primitive(surface) for surface in surfaces]})
    return file.finish([push("nodes", {"name": name, "mesh": mesh})])


def all_models():
    blocks = textures.masonry(3, 6, (226, 196, 156), (204, 180, 150), (150, 130, 108))
    flags = textures.masonry(3, 4, (196, 178, 156), (160, 156, 150), (104, 100, 88))
    planks = textures.wood()
    stone = lambda: Surface(texture=blocks, metres=2.0)
    trim = lambda: Surface((0.72, 0.64, 0.52))
    tiles = lambda: Surface((0.5, 0.15, 0.07), roughness=0.7)
    iron = lambda: Surface((0.05, 0.05, 0.06), roughness=0.45, metallic=0.8)
    roof = lambda: tiles().box((0, 3.72, 0), (4, 0.12, 0.9)).box((0, 3.83, 0), (4, 0.12, 0.5))

    arch, ring = stone().box((-1.6, 1.75, 0), (0.8, 3.5, 0.5)).box((1.6, 1.75, 0), (0.8, 3.5, 0.5)), trim().box((0, 3.58, 0), (4, 0.16, 0.66))
    curve = lambda radius, step: (-radius * math.cos(step * math.pi / 10), 1.8 + radius * math.sin(step * math.pi / 10))
    for step in range(10):
        a, b = curve(1.2, step), curve(1.2, step + 1)
        arch.prism([a, b, (b[0], 3.5), (a[0], 3.5)], 0.5)
        ring.prism([curve(1.17, step), curve(1.17, step + 1), curve(1.42, step + 1), curve(1.42, step)], 0.6)
    for side in (-1, 1):
        ring.box((side * 1.58, 0.15, 0), (0.84, 0.3, 0.64)).box((side * 1.58, 1.73, 0), (0.84, 0.14, 0.66))

    battens = Surface((0.62, 0.56, 0.5), planks, 5.0)
    for axis in range(3):
        for a in (-0.45, 0.45):
            for b in (-0.45, 0.45):
                centre, size = [a, b], [0.1, 0.1]
                centre.insert(axis, 0)
                size.insert(axis, 1.0 if axis == 1 else 0.8)
                battens.box((centre[0], centre[1] + 0.5, centre[2]), size)

    hoops = iron()
    for height, radius in ((0.14, 0.375), (0.88, 0.375), (0.36, 0.42), (0.66, 0.42)):
        hoops.lathe([(0.3, height - 0.03), (radius, height - 0.03), (radius, height + 0.03), (0.3, height + 0.03)], 14)

    crown = Surface((0.14, 0.3, 0.06))
    for at, radius in (((0, 3.3, 0), 1.3), ((0.9, 2.7, 0.4), 0.9), ((-0.8, 2.8, -0.3), 0.95), ((-0.1, 2.6, 0.9), 0.8)):
        crown.lathe([(radius * math.sin(n * math.pi / 5), -0.85 * radius * math.cos(n * math.pi / 5)) for n in range(6)], 8, at, 0.1)

    basin = [(2.1, 0), (2.1, 0.12), (1.95, 0.12), (1.95, 0.5), (2.05, 0.52), (2.05, 0.62), (1.7, 0.62), (1.7, 0.2)]
    bowl = [(0.5, 0.2), (0.4, 0.6), (0.2, 0.8), (0.2, 1.2), (0.85, 1.55), (0.9, 1.68), (0.78, 1.68), (0.7, 1.56), (0.12, 1.56), (0.1, 2.0), (0.22, 2.1), (0, 2.12)]
    coin = Surface((1, 0.7, 0.08), roughness=0.3, glow=0.4)
    for radius, depth in ((0.34, 0.07), (0.24, 0.12)):
        coin.prism([(radius * math.cos(n * math.tau / 14), radius * math.sin(n * math.tau / 14)) for n in range(14)], depth)
    cloud = Surface((0.95, 0.95, 1), roughness=1, glow=0.3)
    for at, radius in (((0, 0, 0), 1), ((1.1, -0.2, 0.1), 0.7), ((-1.1, -0.25, -0.1), 0.65), ((0.2, -0.25, 0.8), 0.6)):
        cloud.lathe([(radius * math.sin(n * math.pi / 6), -0.7 * radius * math.cos(n * math.pi / 6)) for n in range(7)], 10, at)
    parts = {
        "coin": [coin],
        "cloud": [cloud],
        "flag": [iron().lathe([(0.14, 0), (0.04, 0.1), (0.035, 2.2), (0, 2.26)], 8), Surface((0.8, 0.08, 0.06)).prism([(0.03, 1.5), (0.95, 1.82), (0.03, 2.14)], 0.03)],
        "island": [Surface((0.2, 0.45, 0.08)).lathe([(0.94, -0.12), (1, -0.1), (1, -0.02), (0.97, 0), (0, 0)], 14), Surface((0.36, 0.24, 0.15)).lathe([(0, -1.3), (0.3, -0.95), (0.68, -0.55), (0.88, -0.1)], 9, rough=0.1)],
        "paving": [Surface(texture=flags, metres=4.0).box((0, -0.1, 0), (4, 0.2, 4))],
        "wall": [stone().box((0, 1.75, 0), (4, 3.5, 0.5)), trim().box((0, 3.58, 0), (4, 0.16, 0.66)).box((0, 0.15, 0), (4, 0.3, 0.64)), roof()],
        "arch": [arch, ring, roof()],
        "crate": [Surface(texture=planks).box((0, 0.5, 0), (0.92, 0.92, 0.92)), battens],
        "barrel": [Surface((0.8, 0.7, 0.62), planks, 0.8).lathe([(0, 0), (0.33, 0), (0.4, 0.3), (0.41, 0.5), (0.4, 0.72), (0.33, 1.02), (0.3, 1.02), (0.3, 0.97), (0, 0.97)], 14), hoops],
        "tree": [Surface((0.16, 0.09, 0.05)).lathe([(0.26, 0.3), (0.16, 0.8), (0.12, 2.6)], 7, rough=0.1), crown, trim().lathe([(0.85, 0), (0.85, 0.42), (0.7, 0.42), (0.7, 0.3)], 8), Surface((0.08, 0.14, 0.04)).lathe([(0.7, 0.33), (0, 0.38)], 8)],
        "lantern": [iron().lathe([(0.17, 0), (0.15, 0.25), (0.05, 0.4), (0.04, 2.1), (0.15, 2.2), (0, 2.2)], 8).lathe([(0, 2.55), (0.27, 2.55), (0.05, 2.76), (0, 2.86)], 4), Surface((1, 0.58, 0.22), glow=7).lathe([(0.13, 2.2), (0.19, 2.55)], 4)],
        "fountain": [trim().lathe(basin, 12).lathe(bowl, 12), Surface((0.03, 0.26, 0.34), roughness=0.08).lathe([(1.7, 0.46), (0, 0.46)], 12).lathe([(0.76, 1.63), (0, 1.63)], 12)],
    }
    return {name: glb(name, *surfaces) for name, surfaces in parts.items()}
