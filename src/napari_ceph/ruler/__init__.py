"""Reading the scale from a ruler. A point here is the complex number x + iy."""
