"""The draft of a request to a third party to correct its pages."""

from collections.abc import Iterable
from dataclasses import dataclass

from citeproof.gateway.v1.judgment_pb2 import SpreadingPage
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact
from citeproof_views.i18n import tr
from citeproof_views.monitors.evidence.blocks import Letter
from citeproof_views.monitors.wrong_facts import right_fact


@dataclass(frozen=True)
class Correction:
    """A page, and a wrong fact that it says."""

    page: SpreadingPage
    fact: WrongFact


def correction_request(brand: str, site: str, corrections: Iterable[Correction]) -> Letter:
    """Return one letter about all of a site's pages. It names none of the user's documents, which may be internal."""
    # Two wrong facts may rest on the same words of a page, which the letter then gives once.
    items = sorted({(item.page.url, item.page.quote, right_fact(item.fact)) for item in corrections})
    paragraphs = [
        [tr("Subject: Request to correct information about {brand}", brand=brand)],
        [tr("Dear {site} team,", site=site)],
        [
            tr(
                "I am writing on behalf of {brand}. Some information about us on your site differs from our current "
                "information, and AI search engines have cited it in their answers.",
                brand=brand,
            )
        ],
    ]
    for url, page_words, right_words in items:
        paragraphs.append(
            [
                tr("Page: {url}", url=url),
                tr("The page says: “{words}”", words=page_words),
                tr("Our current information: “{words}”", words=right_words),
            ]
        )
    paragraphs += [
        [
            tr(
                "Could you please review this and update it? You can confirm the details at [link to your official "
                "page]. If we have misread anything, please let us know."
            )
        ],
        [tr("Thank you for your time."), tr("[Your name and contact details]"), brand],
    ]
    return Letter(paragraphs)
