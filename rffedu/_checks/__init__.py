"""What makes the package safe: checks on input, on sizes and on results."""
