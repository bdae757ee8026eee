"""Asking for one judgment, and what has to hold of any."""

from citeproof import Claim, Document, VerifyClaimsRequest
from citeproof.gateway.v1 import judgment_pb2 as pb


def name(verdict):
    return pb.Verdict.Name(verdict).removeprefix("VERDICT_")


def passed(judgment):
    return [each for each in judgment.evidence if each.decision == pb.DECISION_PASS]


def statuses(judgment):
    return [pb.StepStatus.Name(each.status).removeprefix("STEP_STATUS_") for each in judgment.steps]


def reasons(judgment):
    return " ".join(each.reason for each in judgment.verifications)


def request(claim, *texts, **fields):
    return VerifyClaimsRequest(claims=[Claim(text=claim)], documents=[Document(text=each) for each in texts], **fields)


def judge(client, claim, *texts, **fields):
    [judgment] = client.verify_claims(request(claim, *texts, **fields)).judgments
    assert [each.step for each in judgment.steps] == list("ABCDE")
    assert len({each.id for each in judgment.evidence}) == len(judgment.evidence)
    for each in judgment.evidence:
        assert texts[int(each.document[1:]) - 1][each.start : each.end] == each.content
        assert 0 <= each.score <= 1
    found = {each.id for each in judgment.features if each.status != pb.VERDICT_NOT_FOUND}
    assert found == {each.feature for each in passed(judgment)}
    assert judgment.score >= 0.5 if judgment.verdict == pb.VERDICT_ENTAIL else judgment.score < 0.6
    return judgment
