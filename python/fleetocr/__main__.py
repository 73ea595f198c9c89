from fleetocr.cli import main

# The server's worker processes import this again.
if __name__ == "__main__":
    main(prog_name="fleetocr")
