"""The lineage explorer's page."""
