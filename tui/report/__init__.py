"""Results as tables and pages, for the commands and the explorer alike. No Textual here."""
