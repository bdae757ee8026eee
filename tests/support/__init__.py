"""Stand-ins and launchers for tests and benchmarks. Every vendor body here is made up."""
