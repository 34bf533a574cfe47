"""The files of cardiopulmonary exercise tests."""
