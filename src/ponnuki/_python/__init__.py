"""The pure-Python fallback. It mirrors the behaviour of the compiled core, not its technique."""
