"""Installing on a board, from a host."""
