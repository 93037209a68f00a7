"""Operators that take a while: from a button they show their progress and stop at Esc; from a script they just run."""

from typing import Any, ClassVar

import bpy
from bpy.types import Context, Event, UILayout

from ..core.clock import now
from ..core.errors import FaceCapError
from ..core.progress import Progress, Steps, finish
from .base import FaceCapOperator
from .timer import redraw

_SLICE_SECONDS = 0.05


class LongOperator(FaceCapOperator):
    keeps_blender_usable: ClassVar[bool] = False
    """Only for steps that hold no Blender data from one to the next."""
    running: ClassVar[dict[str, Progress]] = {}
    """By `bl_idname`."""
    cancelled: ClassVar[set[str]] = set()

    def steps(self, context: Context) -> Steps[str | None]:
        """Do the work, and return what to report."""
        raise NotImplementedError

    def act(self, context: Context) -> str | None:
        return finish(self.steps(context))

    def invoke(self, context: Context, event: Event) -> Any:
        return self.start(context)

    def start(self, context: Context) -> Any:
        if bpy.app.background or context.window is None or context.window_manager is None:
            return FaceCapOperator.execute(self, context)
        self._name = type(self).bl_idname
        self._steps, self.running[self._name] = self.steps(context), Progress(0, "Starting")
        self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if self._name in self.cancelled or (event.type == "ESC" and not self.keeps_blender_usable):
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if self.keeps_blender_usable else "RUNNING_MODAL"}
        deadline = now() + (0 if self.keeps_blender_usable else _SLICE_SECONDS)
        try:
            self.running[self._name] = next(self._steps)
            while now() < deadline:
                self.running[self._name] = next(self._steps)
        except StopIteration as end:
            self.cancel(context)
            return self.succeed(end.value)
        except FaceCapError as error:
            self.cancel(context)
            return self.fail(error)
        except Exception:
            self.cancel(context)  # Blender drops a failing operator without calling this.
            raise
        redraw("UI")
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        self._steps.close()
        self.running.pop(self._name, None)
        self.cancelled.discard(self._name)
        if context.window_manager:
            context.window_manager.event_timer_remove(self._timer)
        redraw("UI")


def shows_progress(layout: UILayout, operator: str) -> bool:
    """Draws the bar in place of the operator's button, while it runs."""
    if progress := LongOperator.running.get(operator):
        row = layout.row()
        row.scale_y = 1.4
        row.progress(text=f"{progress.text} (Esc stops)", factor=progress.share, translate=False)
    return progress is not None
