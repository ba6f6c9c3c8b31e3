"""The PDF files: a report, a superimposition and agreement plots."""
