"""The null-steering method of Wei, Yang and Zhai: particle swarms and a DNN, beside its rivals and ours."""
