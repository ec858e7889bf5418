"""Says why a mobile cannot yield a string: which word, feature, slot or arc forbids it."""
