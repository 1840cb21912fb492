"""TensorFlow's GraphDef, alone or in a MetaGraphDef or a SavedModel, as JSON, binary or text."""
