"""How samples are cut into the blocks that the network judges."""

BLOCK = 32768
MIN_SAMPLES = 2048
