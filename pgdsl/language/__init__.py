"""From ``.pg`` text to a checked grammar, and back."""
