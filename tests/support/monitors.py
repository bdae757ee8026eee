"""Making and running monitors of made-up brands."""

import random

from citeproof import Competitor, Document, GetReportRequest, Locale, Monitor, MonitorQuery
from tests.support import replies
from tests.support.fake_web import Step
from tests.support.processes import eventually

CITED = replies.claude([("Hanbit pays early.", "https://hanbit.example/")])
RIVAL = replies.claude([("Nuri pays early.", "https://nuri.example/terms")])


def create(client, queries=1, **fields):
    """Create a monitor. `queries` is a count, or a list of texts or MonitorQuery messages."""
    if isinstance(queries, int):
        queries = [f"query {number}" for number in range(queries)]
    listed = [query if isinstance(query, MonitorQuery) else MonitorQuery(text=query) for query in queries]
    usual = {"name": "m", "my_domain": "hanbit.example", "my_brand": "Hanbit", "engines": ["claude"]}
    return client.create_monitor(Monitor(queries=listed, **usual | fields))


def ended(client, run, seconds=90):
    """Wait for a run to end, and return it."""

    def ended_run():
        current = client.get_run(run.id)
        return current if current.HasField("ended_at") else None

    return eventually(ended_run, seconds)


def run(client, monitor):
    """Run a monitor to its end, and return the run."""
    return list(client.watch_run(client.run_monitor(monitor.id).id))[-1]


def report(client, monitor, **fields):
    return client.get_report(GetReportRequest(monitor_id=monitor.id, **fields))


def eventful_monitor(client, web, seed=1):
    """Create a monitor with all that can trip a report, and run it four times.

    It has tags, locales, a query that names the brand, and a site that is partly the user's. Answers fail at random,
    a query is added, one run loses an engine, and the last one loses a query and is cut short.
    """
    chance = random.Random(seed)
    sources = [
        ("Hanbit pays early.", "https://shared.example/hanbit/terms"),
        ("Nuri pays, and Nuri is cheap.", "https://nuri.example/"),
        ("Garam pays late.", "https://shared.example/garam"),
        ("Some say so.", "https://news.example/a?b=1&c=2"),
        ("Hanbit is old.", None),
    ]

    def script(engine, failure_rate=0, failing_query=None):
        def answer(asked):
            if chance.random() < failure_rate or (failing_query and failing_query in asked):
                return "not an answer"
            seen = ["https://shared.example/hanbit/faq"] if chance.random() < 0.3 else []
            claims = chance.sample(sources, chance.randint(1, 4))
            return replies.claude(claims, seen=seen) if engine == "claude" else replies.chatgpt(claims)

        web.script(engine, Step(answering=answer))

    queries = [
        MonitorQuery(text="best cover", tags=["choice", "price"]),
        MonitorQuery(text="암보험 가격", tags=["price"]),
        MonitorQuery(text="cover & claims?", tags=["choice"]),
        MonitorQuery(text="is Hanbit good"),
    ]
    monitor = create(
        client,
        queries,
        my_domain="shared.example/hanbit",
        competitors=[Competitor(name="Nuri", domain="nuri.example"), Competitor(name="Garam")],
        engines=["claude", "chatgpt"],
        locales=[Locale(language="ko"), Locale(country="US")],
        samples=2,
    )
    script("claude", failure_rate=0.1)
    script("chatgpt")
    run(client, monitor)
    client.update_monitor(Monitor(id=monitor.id, queries=[*queries, MonitorQuery(text="new cover")]))
    script("claude")
    whole = run(client, monitor)
    script("claude", failure_rate=1)
    run(client, monitor)
    client.update_monitor(Monitor(id=monitor.id, budget_usd=whole.cost_usd * 0.7))
    script("claude")
    script("chatgpt", failing_query="best cover")
    run(client, monitor)
    return monitor


def run_saying(client, web, monitor, *texts):
    """Run a monitor whose one engine gives these answers in turn, and then repeats the last. They cite nothing."""
    web.script("claude", *(replies.claude([(text, None)]) for text in texts))
    return run(client, monitor)


def fact(client, words, **fields):
    """Add a fact sheet to the library, and return it as a monitor takes it. Its one fact is its name too."""
    return Document(library_id=client.add_document(Document(name=words, text=words)).id, **fields)


def rescored(client, monitor):
    """Wait for a monitor's rescoring to end, and return that."""

    def ended_rescoring():
        rescoring = client.get_monitor(monitor.id).rescoring
        return rescoring if rescoring.HasField("ended_at") else None

    return eventually(ended_rescoring)


def rescore(client, monitor, **options):
    client.rescore_monitor(monitor.id, **options)
    return rescored(client, monitor)
