"""The explorer and its JSON API over HTTP."""
