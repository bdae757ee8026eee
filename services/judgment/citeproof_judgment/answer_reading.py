"""Reading an answer for judging: its statements, each with its subject, and the pages that they cite."""

from collections.abc import Sequence

from citeproof.gateway.v1.judgment_pb2 import Statement
from citeproof.judgment.v1.judgment_pb2 import JudgeAnswerRequest
from citeproof_common.errors import message_of
from citeproof_common.messages import msg
from citeproof_common.text.answer_sentences import AnswerSentence
from citeproof_common.text.statements import as_statement, is_statement
from citeproof_judgment.context.pages import CitedPages
from citeproof_judgment.context.statements import InContext, read_in_context
from citeproof_judgment.documents.document import Unreadable
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.language.names import Names, Usage
from citeproof_judgment.statement_verdicts import Page
from citeproof_judgment.storage.index_cache import IndexCache

MAX_STATEMENTS_JUDGED = 500
MAX_PAGES_PER_STATEMENT = 20
_MAX_CHARACTERS_READ = 20_000_000
# Sentences past this many are listed without their subjects, which bounds the work on a huge answer.
_MAX_SENTENCES_IN_CONTEXT = 5000


async def read_pages(request: JudgeAnswerRequest, positions: set[int], index_cache: IndexCache) -> dict[int, Page]:
    """Read the pages of the citations at these positions. An unreadable page is returned with its problem."""
    pages = {}
    characters_read = 0
    for citation, source in zip(request.citations, request.pages, strict=True):
        if citation.position not in positions:
            continue
        if characters_read > _MAX_CHARACTERS_READ:
            pages[citation.position] = Page(source.name, None, msg("The answer's pages together are too long."))
            continue
        try:
            index = await index_cache.index(request.terms.workspace, source)
        except Unreadable as error:
            pages[citation.position] = Page(source.name, None, message_of(error))
        else:
            characters_read += len(index.document.text)
            pages[citation.position] = Page(source.name, index, index.document.withheld)
    return pages


def read_statements(
    request: JudgeAnswerRequest, sentences: Sequence[AnswerSentence], brands: Brands, pages: Sequence[Page]
) -> list[tuple[Statement, InContext]]:
    """Return the sentences that state something, each as a statement and as its reader takes it."""
    statements = []
    for sentence, reading in zip(sentences, _read_in_context(request, sentences, brands, pages), strict=True):
        if is_statement(sentence):
            statement = as_statement(sentence, request.answer)
            statement.words = reading.words
            statement.subject = reading.subject
            statements.append((statement, reading))
    return statements


def _read_in_context(
    request: JudgeAnswerRequest, sentences: Sequence[AnswerSentence], brands: Brands, pages: Sequence[Page]
) -> list[InContext]:
    """Return each sentence with its subject filled in from its context."""
    indexes = [page.index for page in pages if page.index is not None]
    first = sentences[:_MAX_SENTENCES_IN_CONTEXT]
    rest = sentences[_MAX_SENTENCES_IN_CONTEXT:]
    prose = "\n".join([request.question, *(sentence.words for sentence in first)])
    names = Names(brands, [Usage.of(prose), *(index.usage for index in indexes)])
    in_context = read_in_context(first, request.question, names, CitedPages(indexes))
    return [*in_context, *(InContext(sentence.words) for sentence in rest)]
