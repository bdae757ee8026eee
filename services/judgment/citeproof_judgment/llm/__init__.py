"""The judge that asks an LLM, and believes only what code can confirm."""
