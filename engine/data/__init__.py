"""What is clustered: tables, data sets, scalings and distances."""
