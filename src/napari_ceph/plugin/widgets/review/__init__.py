"""The Label and review widget, and its panels."""
