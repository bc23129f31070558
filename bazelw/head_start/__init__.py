"""Starts a repeated build before Python, whose own start is most of what bazelw would add to it.

Python makes every decision, and leaves it as a plan. The small launcher in C carries out a plan that still holds.
"""
