"""The rules on a plain array, with no chains or history kept between calls."""
