"""Carrying out a run. Persistence holds what is true of it; the queues hold only what to do next."""
