"""The pages of the explorer, and its dialogs."""
