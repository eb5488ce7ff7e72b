"""What can go wrong."""

from .limits import MAJOR, MINOR


class FarfieldError(Exception):
    """Any of this package's own errors."""


class FormatError(FarfieldError):
    """A manifest, segment, packet or blob breaks the protocol's rules."""


class VersionError(FormatError):
    """Another major version wrote it."""

    def __init__(self, major: object, minor: object) -> None:
        super().__init__(
            f"written in format {major}.{minor}, but this reader knows format {MAJOR}.{MINOR}; "
            "use a reader and a simulation of the same major version"
        )


class NotRunning(FarfieldError):
    """No simulation runs under the name."""


class MissingBlob(FarfieldError):
    """A blob is gone. Keep your picture, and take a newer packet."""


class Refused(FarfieldError):
    """The simulation answered a request with an error. The connection is still good."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        #: Such as "not_found" or "invalid".
        self.code = code
