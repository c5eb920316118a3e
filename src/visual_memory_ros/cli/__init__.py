"""The `visual-memory` command."""
