"""The gateway service, the launcher and the command line. Private."""
