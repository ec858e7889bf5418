"""Grammar-based models of sentence production and comprehension."""
