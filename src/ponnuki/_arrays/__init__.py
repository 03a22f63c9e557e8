"""The checks of boards that users pass as plain arrays, for both backends."""
