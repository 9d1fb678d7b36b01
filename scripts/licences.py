"""Writes the licence of each crate that is built into khora: licences.py TARGET OUT.txt"""

import json
import re
import subprocess
import sys
from pathlib import Path

NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice|^(ofl|ufl|hack-regular)\.txt", re.IGNORECASE)


def cargo(*words):
    return subprocess.run(["cargo", *words, "--locked"], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def main(target, out):
    tree = cargo("tree", "--package", "khora", "--edges", "normal", "--prefix", "none", "--target", target)
    built = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]
    index, users_of_text = [], {}
    for package in packages:
        if not package["source"] or (package["name"], "v" + package["version"]) not in built:
            continue
        name = f"{package['name']} {package['version']}"
        authors = ", ".join(package["authors"]) or "its authors"
        index.append(f"{name}: {package['license']}; by {authors}; source at {package['repository'] or 'crates.io'}")
        # Fonts and bundled C libraries keep their own notices in folders below.
        for file in sorted(Path(package["manifest_path"]).parent.rglob("*")):
            if file.is_file() and file.suffix != ".rs" and NOTICE.search(file.name):
                users_of_text.setdefault(file.read_text("utf-8", "replace").strip(), []).append(name)
    texts = [f"{'=' * 78}\n{', '.join(names)}\n\n{text}" for text, names in users_of_text.items()]
    heading = "Khora is built from these crates. The notices that they ship follow the list."
    Path(out).write_text("\n\n".join([heading, "\n".join(index), *texts]) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
