"""The descriptors that the two papers compare themselves with."""
