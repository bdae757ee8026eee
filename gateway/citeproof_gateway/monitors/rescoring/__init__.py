"""RescoreMonitor: reading a monitor's stored answers for brands and checking them against its facts, afterwards."""
