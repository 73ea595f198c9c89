"""How pictures' file names end. These only pick files out of a folder: the content decides the format."""

# Of what `fleetocr read --draw` saves, which is no input.
DRAWING_SUFFIX = ".fleetocr.png"
PAGED_SUFFIXES = (".pdf", ".tif", ".tiff")
SUFFIXES = (
    *PAGED_SUFFIXES,
    *(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".gif", ".avif", ".heic", ".heif"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".j2k"),
)
