"""The inputs of a network. A new computed plane goes in planes.pyx."""
