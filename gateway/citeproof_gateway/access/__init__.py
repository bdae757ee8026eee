"""Who may call, for which workspace, and how much."""
