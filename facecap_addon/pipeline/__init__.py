"""Internal. From raw samples to the values of a rig. Live and bake share these stages."""
