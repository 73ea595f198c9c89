from fleetocr.cli import main

main(prog_name="fleetocr")
