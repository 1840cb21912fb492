"""Shape inference: the types of all values, and the values of small integer tensors."""
