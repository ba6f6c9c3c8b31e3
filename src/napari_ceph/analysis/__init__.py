"""Measurements, norms, studies, drawings and the report."""
