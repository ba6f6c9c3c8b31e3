"""Image files, the tracing file, and the label files of other tools."""
