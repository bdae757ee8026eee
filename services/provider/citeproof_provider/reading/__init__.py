"""Reading an answer, live, supplied or stored, into one vendor-neutral form. Pure."""
