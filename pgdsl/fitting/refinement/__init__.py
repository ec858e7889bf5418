"""Latent subcategories, learnt on trees (Petrov, Barrett, Thibaux and Klein 2006)."""
