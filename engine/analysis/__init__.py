"""What a clustering is worth, and what it says about the data."""
