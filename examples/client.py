"""Analyse a made-up answer through a running gateway: python examples/client.py [HOST:PORT]"""

import sys

from citeproof import AnalyzeRequest, Client, Competitor, SuppliedAnswer
from citeproof.gateway.v1.brand_pb2 import Stance

ANSWER = """Quillbill tracks time too [1]. Tallyfern is free [2].

[1] https://quillbill.example
[2] https://tallyfern.example
"""

request = AnalyzeRequest(
    query="Which invoicing tool suits a freelancer?",
    my_domain="quillbill.example",
    my_brand="Quillbill",
    competitors=[Competitor(name="Tallyfern", domain="tallyfern.example")],
    answers=[SuppliedAnswer(engine="pasted", content=ANSWER)],  # leave this out to ask the engines that have keys
    skip_url_checks=True,
    find_brands=False,  # True lists every brand and its stance. It needs an LLM, or downloads the local models
)
address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
with Client(address) as client:
    analysis = client.analyze(request)

print(f"citation rate {analysis.summary.citation_rate:.0f}%, share of voice {analysis.summary.share_of_voice:.0f}%")
for engine, result in analysis.results.items():
    for citation in result.citations:
        print(engine, citation.position, citation.clean_url)
    for brand in result.brands:
        print(engine, brand.rank, brand.name, Stance.Name(brand.stance))
