"""The fact check: judging statements about the user's brand against the user's own facts."""
