"""The method of Guo, Wang and Li, for the 45 mm ruler that it was made for."""
