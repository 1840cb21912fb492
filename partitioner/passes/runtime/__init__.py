"""Lowers outlined clusters to the ops that TensorFlow's TPU runtime executes."""
