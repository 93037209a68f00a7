"""Lists what scripts and saved files can rely on, a fact to a line: operators, stored properties and options."""

from facecap_addon.cli.arguments import build_parser


def _default(own):
    if getattr(own, "is_array", False):
        return own.default_array[:]
    return sorted(own.default_flag) if getattr(own, "is_enum_flag", False) else own.default


def _properties(owner, struct, with_defaults):
    for own in struct.properties:
        if own.identifier == "rna_type":
            continue
        name = f"{owner}.{own.identifier}"
        yield f"{name} {own.type}"
        if own.type == "ENUM":
            yield from (f"{name} {item.identifier}" + f"={item.value}" * with_defaults for item in own.enum_items)
        if own.type in ("POINTER", "COLLECTION"):
            if own.fixed_type.identifier.startswith("FaceCap"):
                yield from _properties(name, own.fixed_type, with_defaults)
        elif with_defaults and own.identifier != "name":
            yield f"{name} default {_default(own)!r}"


def facts(bpy):
    for name in dir(bpy.ops.facecap):
        operator = getattr(bpy.ops.facecap, name)
        if "INTERNAL" not in operator.bl_options:
            yield f"ops.{name}"
            yield from _properties(f"ops.{name}", operator.get_rna_type(), False)
    for holder, name in ((bpy.types.Scene, "facecap"), (bpy.types.Object, "facecap_head")):
        yield from _properties(name, holder.bl_rna.properties[name].fixed_type, True)
    for command, parser in build_parser()._subparsers._group_actions[0].choices.items():
        yield from (f"facecap {command} {flag}" for flag in parser._option_string_actions)
