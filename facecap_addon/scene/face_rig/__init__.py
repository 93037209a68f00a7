"""The auto-rig in Blender: feature points, generated shape keys, and the controls for them. See docs/autorig.md."""
