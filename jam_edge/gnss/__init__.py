"""GPS acquisition, which scores how much of the signal was won back."""
