"""Having one answer judged against the pages that it cites."""

from citeproof.citation.v1.citation_pb2 import MatchPagesRequest
from citeproof.judgment.v1.judgment_pb2 import JudgeAnswerRequest, JudgedAnswer
from citeproof.provider.v1.provider_pb2 import Answer
from citeproof_common.messages import msg, set_message
from citeproof_gateway.peers import Peers
from citeproof_gateway.verify.sources import Pages

# The deadline for judging. A first call may have to fetch the models, and a long one takes turns with others.
JUDGING_SECONDS = 6 * 3600


async def judge_answer(answer: Answer, pages: Pages, template: JudgeAnswerRequest, peers: Peers) -> JudgedAnswer:
    """Judge an answer's statements. `template` is the request without the answer, its citations and their pages."""
    request = await request_to_judge(answer, pages, template, peers)
    return (await peers.judgment.call(peers.judgment.rpc.JudgeAnswer, request, JUDGING_SECONDS)).judged


async def request_to_judge(
    answer: Answer, pages: Pages, template: JudgeAnswerRequest, peers: Peers
) -> JudgeAnswerRequest:
    """Return `template` with an answer, its citations and the page of each."""
    to_match = MatchPagesRequest(answer=answer, checks=pages.checks, urls=[page.name for page in pages.sources])
    matched = await peers.citation.call(peers.citation.rpc.MatchPages, to_match)
    request = JudgeAnswerRequest(answer=answer.text, citations=matched.citations)
    request.MergeFrom(template)
    for citation in matched.citations:
        page = request.pages.add()
        if citation.position in matched.pages:
            page.CopyFrom(pages.sources[matched.pages[citation.position]])
        else:
            set_message(page, "problem", msg("The page was not opened."))
        page.name = citation.clean_url
    return request
