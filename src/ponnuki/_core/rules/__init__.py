"""The rules of a game. Start with union_find.pyx, which tracks chains and resolves captures."""
