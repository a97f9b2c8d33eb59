"""Naming and measuring interference."""
