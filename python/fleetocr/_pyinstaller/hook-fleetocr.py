from PyInstaller.utils.hooks import collect_data_files, collect_submodules

# Model families and commands are imported by name. An integration is bundled only if the program imports it.
_LEFT_OUT = ("fleetocr.integrations", "fleetocr._pyinstaller", "fleetocr.cli.mcp")
hiddenimports = collect_submodules("fleetocr", lambda name: not name.startswith(_LEFT_OUT))
datas = collect_data_files("fleetocr", excludes=["**/*.pyi", "py.typed"])
