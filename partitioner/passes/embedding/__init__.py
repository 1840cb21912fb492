"""TPU embeddings, and the inputs of bounded size that their lookups take."""
