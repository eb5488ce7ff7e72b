"""The package's exceptions."""

from .limits import MAJOR, MINOR


class FarfieldError(Exception):
    """The base class of this package's errors."""


class FormatError(FarfieldError):
    """A manifest, segment, packet or blob breaks the protocol's rules."""


class VersionError(FormatError):
    """The data was written in another major version of the format."""

    def __init__(self, major: object, minor: object) -> None:
        super().__init__(
            f"written in format {major}.{minor}, but this reader knows format {MAJOR}.{MINOR}; "
            "use a reader and a simulation of the same major version"
        )


class NotRunning(FarfieldError):
    """No simulation is running under the world's name."""


class MissingBlob(FarfieldError):
    """A blob has been deleted. Keep showing the last frame, and read a newer packet."""


class Refused(FarfieldError):
    """The simulation answered a request with an error. The connection is still usable."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        #: The error code, such as "not_found" or "invalid".
        self.code = code
