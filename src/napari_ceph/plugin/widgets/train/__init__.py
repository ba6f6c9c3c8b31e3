"""The Train model widget, and its panels."""
