"""A take's quality report: one HTML page, with each channel's raw curve behind its finished one."""

from html import escape
from pathlib import Path

import numpy as np

from ..core.files import written_whole
from ..core.streams import FACE, Floats
from ..core.take import Take, find_gaps
from ..core.vocabularies import is_signed
from ..pipeline.offline import perform
from ..pipeline.performance import Tuning
from ..pipeline.quality import assess

_WIDTH, _HEIGHT = 1200, 70
_STYLE = """
body { font: 15px sans-serif; color: #222; max-width: 1200px; margin: 2em auto; padding: 0 1em }
h2 { font-size: 13px; margin: 10px 0 2px }
svg { display: block; width: 100%; background: #f5f6f7 }
path { fill: none; stroke-linejoin: round }
rect { fill: #f6d5d0 }
.raw { stroke: #aab; color: #889 }
.final { stroke: #1565c0; color: #1565c0 }
"""


def write_report(take: Take, tuning: Tuning, title: str, path: Path) -> list[str]:
    """Returns the findings that head the page."""
    findings = [*take.warnings, *assess(take).lines()]
    page = [
        f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>',
        f"<h1>{escape(title)}</h1><p>{take.duration:.1f} s at {take.rate:.1f} samples per second.</p>",
        f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in findings)}</ul>",
        '<p><b class="raw">Raw</b> and <b class="final">final</b> curves. Red stretches had no face.</p>',
    ]
    raw = take.streams.get(FACE)
    if raw and (final := perform(take, tuning, raw.times).face):
        scale = _WIDTH / (take.duration or 1)
        gaps = "".join(f'<rect x="{a:.1f}" width="{b - a:.1f}" height="{_HEIGHT}"/>' for a, b in find_gaps(raw) * scale)
        for name in (name for name in raw.channels if name in final.channels):
            curves = {"raw": raw.column(name), "final": final.column(name)}
            lines = "".join(
                f'<path class="{kind}" d="{_line(raw.times * scale, c, name)}"/>' for kind, c in curves.items()
            )
            page.append(f'<h2>{escape(name)}</h2><svg viewBox="0 0 {_WIDTH} {_HEIGHT}">{gaps}{lines}</svg>')
    with written_whole(path) as scratch:
        scratch.write_text("\n".join(page), encoding="utf-8")
    return findings


def _line(xs: Floats, values: Floats, channel: str) -> str:
    """The lowest and highest value in each column of pixels, so that a long take shows its blinks."""
    starts = np.flatnonzero(np.diff(xs.astype(int), prepend=-1))
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    shares = (extremes + 1) / 2 if is_signed(channel) else extremes
    steps, pen = [], "M"
    for x, (low, high) in zip(xs[starts], (_HEIGHT - 2 - shares * (_HEIGHT - 4)).tolist(), strict=True):
        if not np.isnan(low):
            steps.append(f"{pen}{x:.1f} {low:.1f}V{high:.1f}")
        pen = "M" if np.isnan(low) else "L"
    return "".join(steps)
