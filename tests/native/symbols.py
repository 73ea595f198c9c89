"""Fails if the objects of an instruction set define a symbol that the linker could give to another set.

Usage: symbols.py BUILD_FOLDER. Its objects should be unoptimised, so that inlining hides nothing.
"""

import subprocess
import sys
from pathlib import Path

objects = {
    path: folder.stem.removeprefix("kernels_")
    for folder in Path(sys.argv[1]).glob("CMakeFiles/kernels_*.dir")
    for path in folder.rglob("*.o")
}
if not objects:
    sys.exit("found no kernel objects")
faults = []
for path, isa in objects.items():
    listing = subprocess.run(
        ["nm", "--defined-only", path], capture_output=True, text=True, check=True
    ).stdout
    for _, kind, name in map(str.split, listing.splitlines()):
        shared = kind in "TW" and f"8fleetocr{len(isa)}{isa}" not in name
        # A static initialiser runs at import, on any CPU.
        if shared or name.startswith("_GLOBAL__sub_I"):
            faults.append(f"{isa}, {path.name}: {name}")
if faults:
    sys.exit("\n".join(["Code of one instruction set could run on a CPU that lacks it:", *faults]))
print(f"ok no code is shared among {len(objects)} objects")
