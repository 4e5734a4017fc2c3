"""Image torque and DoGRSA in plain NumPy."""

__version__ = "0.1.0"
