"""Long work is a generator of its progress. Closing one cancels it, and it changes nothing until its last step."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    share: float
    """0 to 1."""
    text: str


Steps = Generator[Progress, None, T]


def finish(steps: Steps[T], tell: Callable[[Progress], None] = lambda _: None) -> T:
    try:
        while True:
            tell(next(steps))
    except StopIteration as end:
        return end.value
    finally:
        steps.close()
