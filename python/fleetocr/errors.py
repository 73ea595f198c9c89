"""The exceptions that fleetocr raises."""


class Error(Exception):
    """The base of every error that fleetocr raises."""


class OptionError(Error, ValueError):
    """An option has a value that cannot be used."""


class InputError(Error):
    """A file, buffer or array cannot be read as a picture."""


class ModelError(Error):
    """A model is missing, damaged or unusable."""
