"""What is known of tf, tf_executor, tf_device and func ops."""
