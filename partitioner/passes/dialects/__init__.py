"""Rewrites that take or give the ops of TensorFlow Lite, HLO and SavedModels."""
