"""Checks of C and C++ compiles and links."""
