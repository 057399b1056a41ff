"""Runs PyTorch and Triton in Fenceline's simulator. `fenceline check script.py` starts it."""
