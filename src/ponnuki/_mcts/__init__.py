"""The parts of the tree search that both backends share."""
