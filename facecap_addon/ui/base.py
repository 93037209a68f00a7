"""What all operators share: they gather input, call one function and report."""

from collections.abc import Iterable
from typing import Any, ClassVar

from bpy.props import StringProperty
from bpy.types import Context, Event, Operator

from ..core.errors import FaceCapError
from ..scene import revision
from ..scene.performers import active_performer, version_problem
from ..scene.properties import FaceCapPerformer as Performer


class FaceCapOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str:
        """Why the button is disabled; empty when it is not."""
        return ""

    def act(self, context: Context) -> str | None:
        """Do the work, and return what to report."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if obstacle := version_problem(context.scene) or cls.obstacle(context):
            cls.poll_message_set(obstacle)
        return not obstacle

    def execute(self, context: Context) -> Any:
        try:
            return self.succeed(self.act(context))
        except FaceCapError as error:
            return self.fail(error)

    def succeed(self, message: str | None) -> Any:
        revision.touch()
        if message:
            self.report({"INFO"}, message)
        return {"FINISHED"}

    def fail(self, error: FaceCapError) -> Any:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.report({"WARNING"}, warning)


class PerformerOperator(FaceCapOperator):
    """Works on the performer that the panel shows."""

    @classmethod
    def obstacle_for(cls, performer: Performer) -> str:
        return ""

    @classmethod
    def obstacle(cls, context: Context) -> str:
        performer = active_performer()
        return cls.obstacle_for(performer) if performer else "Choose a character first"

    @property
    def performer(self) -> Performer:
        performer = active_performer()
        assert performer
        return performer


class FileOperator(PerformerOperator):
    """Asks for a file first."""

    bl_options = {"UNDO"}
    default_name: ClassVar[str] = ""
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Any:
        assert context.window_manager
        self.filepath = self.filepath or self.default_name
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


def hidden_text(default: str) -> Any:
    return StringProperty(default=default, options={"HIDDEN"})
