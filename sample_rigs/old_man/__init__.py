"""A friendly old man, with the proportions of a real head."""
