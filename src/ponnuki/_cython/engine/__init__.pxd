# The engine: the rules of Go on raw memory. It holds no Python objects, never needs the GIL and never
# raises. Each module is a set of inline functions, compiled into whichever binding cimports it, and opens
# with its contract. docs/architecture.md shows how they fit together.
