"""Large text in the viewport, for a performer who sits too far away to read the panel."""

from typing import Any

import blf
import bpy

from ..scene import live

_FONT = 0


def draw() -> None:
    session = next((session for session in live.sessions.values() if session.prompt), None)
    if session is None:
        return
    context: Any = bpy.context
    covered = sum(region.width for region in context.area.regions if region.type == "UI")
    width = context.region.width - covered
    blf.size(_FONT, max(width // 26, 14))
    blf.color(_FONT, *((1, 0.35, 0.3, 1) if session.recording else (1, 1, 1, 1)))
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 5, 0, 0, 0, 1)
    blf.position(_FONT, (width - blf.dimensions(_FONT, session.prompt)[0]) / 2, context.region.height * 0.06, 0)
    blf.draw(_FONT, session.prompt)
    blf.disable(_FONT, blf.SHADOW)
