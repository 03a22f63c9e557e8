"""What both backends and the layers above them share of Go: events, neighbours, handicaps, encodings."""
