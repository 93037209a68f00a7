"""Reading ten minutes of Live Link Face CSV, beside numpy.loadtxt on its number columns."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from facecap_addon.formats import timecode
from facecap_addon.formats.takes import read_take

from .harness import DATA, finish, seconds


def write_ten_minutes(path: Path) -> None:
    """A real take's rows over and over, with a second of no face in every minute."""
    header, *rows = (DATA / "livelinkface/take_24/recording.csv").read_text().splitlines()
    values = [row.partition(",")[2] for row in rows]
    lines = (f"{timecode.text(n / 59.9)},{'0' if n % 3600 >= 3540 else values[n % len(values)]}" for n in range(36_000))
    path.write_text("\n".join([header, *lines, ""]))


def main() -> None:
    with TemporaryDirectory() as folder:
        path, without_gaps = Path(folder) / "take.csv", Path(folder) / "plain.csv"
        write_ten_minutes(path)
        # loadtxt cannot read a row without a face.
        without_gaps.write_text(
            "".join(line for line in path.read_text().splitlines(True) if not line.endswith(",0\n"))
        )

        def floor() -> None:
            np.loadtxt(without_gaps, delimiter=",", skiprows=1, usecols=range(2, 63))

        ours, bare = np.min([(seconds(lambda: read_take(path)), seconds(floor)) for _ in range(7)], axis=0)
    print(f"FaceCap {ours:.3f} s, numpy.loadtxt {bare:.3f} s: {ours / bare:.2f} times")
    finish()


if __name__ == "__main__":
    main()
