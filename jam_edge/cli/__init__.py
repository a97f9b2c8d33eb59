"""The jam-edge command."""
