"""The engines. Adding one takes a module and a line in this table."""

from citeproof_provider.vendors import chatgpt, claude, gemini, google_search, grok, openrouter, perplexity

# In the order that results are shown.
VENDORS = {
    vendor.name: vendor
    for vendor in (
        perplexity.VENDOR,
        chatgpt.VENDOR,
        gemini.VENDOR,
        claude.VENDOR,
        grok.VENDOR,
        openrouter.VENDOR,
        google_search.OVERVIEW,
        google_search.MODE,
    )
}
