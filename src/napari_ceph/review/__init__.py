"""Labelling and reviewing a folder of images, without any window."""
