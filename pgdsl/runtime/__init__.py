"""Runs compiled tables and returns data. Nothing here prints."""
