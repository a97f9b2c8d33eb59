"""Scripts that run on the board before jam_edge is there: they import nothing of it."""
