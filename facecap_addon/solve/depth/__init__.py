"""Head pose and weights from depth pictures."""
