"""Parsing a stranger's XML."""

from lxml import etree

from citeproof_judgment.documents.document import Unreadable


def parse(content: bytes) -> etree._Element:
    """No entity is expanded, and nothing that it names is fetched."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise Unreadable("it is damaged or cut short") from None
