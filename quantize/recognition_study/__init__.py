"""The few-shot benchmark of Ding et al. (arXiv 2311.05273): their method, its rivals and ours."""
