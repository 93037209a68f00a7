"""FaceCap: facial motion capture for Blender.

Scripts use `api`; every other module is internal. Blender is imported only inside the functions below,
because the capture process and the command line load this package without it.
"""


def register() -> None:
    from .ui import registration

    registration.register()


def unregister() -> None:
    from .ui import registration

    registration.unregister()
