from importlib.metadata import packages_distributions

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from fleetocr.core.fingerprint import LIBRARIES

# Commands are imported by name. An integration is bundled only if the program imports it.
_LEFT_OUT = ("fleetocr.integrations", "fleetocr._pyinstaller", "fleetocr.cli.mcp", "fleetocr.cli.serve")
hiddenimports = collect_submodules("fleetocr", lambda name: not name.startswith(_LEFT_OUT))
datas = collect_data_files("fleetocr", excludes=["**/*.pyi", "py.typed"])

# Cached plans are keyed by our modules' files and by the libraries' installation records.
module_collection_mode = "pyz+py"
_distributions = packages_distributions()
datas += [entry for library in LIBRARIES for name in _distributions[library] for entry in copy_metadata(name)]
