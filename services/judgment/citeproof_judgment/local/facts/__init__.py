"""The local judge for claims about a brand, against a document that is about that brand.

The judge for cited pages calls a claim contradicted only by a sentence in nearly its own words, since a page may be
about anything. Here the subject is known, so a fact in quite other words can decide.
"""
