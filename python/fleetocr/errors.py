"""The exceptions that fleetocr raises."""

CUT_SHORT = "it is damaged or cut short"


class Error(Exception):
    """The base of every error that fleetocr raises."""


class OptionError(Error, ValueError):
    """An option has a value that cannot be used."""


class InputError(Error):
    """A file, buffer or array cannot be read as a picture."""

    # The path, if one was given, and the page if the fault lies in one page of several.
    source: str | None = None
    number: int | None = None


class TooLargeError(InputError):
    """A picture has more pixels than the limit."""


class OutOfMemoryError(InputError, MemoryError):
    """One page needs more memory than there is."""


class OutputError(Error, OSError):
    """A result cannot be written."""


class ModelError(Error):
    """A model is missing, damaged or unusable."""


class DeviceError(Error):
    """A device that was asked for cannot run the model."""


class TensorError(Error, ValueError):
    """A kernel, a Session or an extraction was given a value that does not fit."""


class NotATensorError(TensorError, TypeError):
    """The value is not a dense tensor."""


class ElementTypeError(TensorError, TypeError):
    """The tensor holds another element type. fleetocr never casts."""


class DeviceMemoryError(TensorError):
    """The tensor lies in memory that the CPU cannot reach."""
