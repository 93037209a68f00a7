"""A stylized young woman, with big eyes and a bun."""
