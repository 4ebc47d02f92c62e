"""Meshroom finds this package when MESHROOM_NODES_PATH names the folder that holds it."""
