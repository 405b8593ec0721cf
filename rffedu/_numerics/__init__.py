"""What makes the package fast. Nothing here knows about models."""
