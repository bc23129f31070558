"""Checks of this machine, its network and the remote services."""
