"""The self-test: checks of a radio and its cabling."""
