"""The interactive program: its state, its jobs, its screens and their widgets."""
