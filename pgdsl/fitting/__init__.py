"""Estimates a grammar's numbers from data."""
