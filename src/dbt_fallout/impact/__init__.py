"""What differs between two projects, how far it reaches, and what to rebuild."""
