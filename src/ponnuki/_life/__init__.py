"""Life and death, and ladders, as users ask about them. The solver itself is in each backend."""
