"""From a tf_executor graph to ordered ops."""
