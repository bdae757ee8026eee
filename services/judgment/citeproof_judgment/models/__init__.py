"""The local judge's models: where they come from, and how they are run."""
