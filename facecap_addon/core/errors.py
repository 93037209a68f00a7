"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FaceCapError(Exception):
    """A problem that the user can fix. The message names the cause and the remedy."""


@contextmanager
def about_file(path: Path) -> Iterator[None]:
    """Name the file in any error raised inside, and turn the system's errors into ours."""
    try:
        yield
    except FaceCapError as error:
        raise FaceCapError(f"{path}: {error}") from error
    except OSError as error:
        cause = error.strerror or error
        raise FaceCapError(f"{path}: {cause}. Check the path, its permissions and the free disk space") from error
