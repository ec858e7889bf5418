"""The Earley-Stolcke engine: prefix probabilities and all that follows from them."""
