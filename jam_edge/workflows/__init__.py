"""Whole jobs, which join the stages. Commands and notebooks run them."""
