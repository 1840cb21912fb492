"""The one way to change a module: the rewriter, and patterns with their driver."""
