"""The judge that needs no key: inference models, weighed with what code can count."""
