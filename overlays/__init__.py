"""Our overlay: the core in Amaranth, and its build for Vivado."""
