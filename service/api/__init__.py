"""The HTTP side of the service. It passes graphs on as bytes, and never reads one."""
