"""Internal. One module per file format."""
