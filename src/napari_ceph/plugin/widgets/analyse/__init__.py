"""The Analyse widget."""
