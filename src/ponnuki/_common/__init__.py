"""What both backends need: argument checks, events, sets of points, encodings and formats."""
