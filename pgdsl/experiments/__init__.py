"""Stimuli, alignment, suites, statistics and plots."""
