"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FaceCapError(Exception):
    """A problem that the user can fix. The message names the cause and the remedy."""


def operator_cause(error: Exception) -> str:
    """The one line that matters of what a Blender operator raised, which may be a whole traceback."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location: ")]
    return lines[-1].removeprefix("Error: ") if lines else type(error).__name__


@contextmanager
def about_file(path: Path) -> Iterator[None]:
    """Name the file in any error raised inside, and turn the system's errors into ours."""
    try:
        yield
    except FaceCapError as error:
        raise FaceCapError(f"{path}: {error}") from error
    except MemoryError as error:
        raise FaceCapError(f"{path}: There is not enough memory for it. Close other programs, or split it") from error
    except OSError as error:
        cause = error.strerror or error
        raise FaceCapError(f"{path}: {cause}. Check the path, its permissions and the free disk space") from error
