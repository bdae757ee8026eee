"""The library: documents that a workspace keeps."""
