"""Plumbing with no linguistics in it: errors, files, tables and workers."""
