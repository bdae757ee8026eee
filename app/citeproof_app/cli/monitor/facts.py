"""The documents that `--facts` and `--remove-facts` name. A monitor refers to each by its id in the library."""

import copy
from collections.abc import Iterable, Sequence

from citeproof import Client, Document, InvalidArgument
from citeproof_app.cli import flags, terminal
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import get_messages, msg


def read_facts(values: Iterable[str], client: Client, *, dry_run: bool) -> list[Document]:
    """Add the files and URLs to the library, and return references. A dry run only reads them, so they get no id."""
    documents = flags.facts(value for value in values if value)
    try:
        return merge_facts([], [_reference_to(document, client, dry_run=dry_run) for document in documents])
    except InvalidArgument as error:
        raise invalid("--facts", error.message) from None


def merge_facts(stored: Iterable[Document], given: Iterable[Document]) -> list[Document]:
    """Return the stored documents and then the new ones. One that is given again with a date takes that date."""
    merged = [copy.deepcopy(document) for document in stored]
    for document in given:
        same = [known for known in merged if document.library_id and known.library_id == document.library_id]
        if same:
            same[0].MergeFrom(document)
        else:
            merged.append(document)
    return merged


def superseded(stored: Sequence[Document], edited: Sequence[Document]) -> list[Document]:
    """Return the stored documents among `edited` whose name and date a new document there has too."""
    stored_ids = {document.library_id for document in stored}
    new = {(document.name, document.published_date) for document in edited if document.library_id not in stored_ids}
    return [
        document
        for document in edited
        if document.library_id in stored_ids and (document.name, document.published_date) in new
    ]


def without(facts: Sequence[Document], ids_or_names: Iterable[str]) -> list[Document]:
    """Return the facts without those that `--remove-facts` names."""
    removed_ids = {_find_id(facts, id_or_name) for id_or_name in ids_or_names}
    return [document for document in facts if document.library_id not in removed_ids]


def _find_id(facts: Sequence[Document], id_or_name: str) -> str:
    found = {document.library_id for document in facts if id_or_name in (document.library_id, document.name)}
    if len(found) != 1:
        problem = msg(
            "{name} does not name exactly one of the monitor's facts. `citeproof monitor show` gives their ids.",
            name=quoted(id_or_name),
        )
        raise invalid("--remove-facts", problem)
    return found.pop()


def _reference_to(document: Document, client: Client, *, dry_run: bool) -> Document:
    if document.library_id:
        return document
    reference = Document(name=document.name or document.url, published_date=document.published_date)
    # The date is this monitor's. The library would take it for the date of publication.
    document.ClearField("published_date")
    if dry_run:
        client.read_document(document)
        return reference
    added = client.add_document(document)
    terminal.print_warnings(get_messages(added, "warnings"))
    reference.library_id = added.id
    return reference
