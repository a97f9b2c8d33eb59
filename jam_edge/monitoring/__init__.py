"""Watching a radio, a pipe or a file, and keeping a log and clips of what happens."""
