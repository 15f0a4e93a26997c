"""The lineage graph in other tools' formats."""
