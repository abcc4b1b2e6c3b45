"""LDtk projects, and the levels that they keep in files of their own."""
