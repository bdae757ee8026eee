"""Making and running monitors of made-up brands."""

from citeproof import GetReportRequest, Monitor, MonitorQuery
from tests.support import replies
from tests.support.processes import eventually

CITED = replies.claude([("Hanbit pays early.", "https://hanbit.example/")])
RIVAL = replies.claude([("Nuri pays early.", "https://nuri.example/terms")])


def create(client, queries=1, **fields):
    texts = [f"query {each}" for each in range(queries)] if isinstance(queries, int) else queries
    listed = [each if isinstance(each, MonitorQuery) else MonitorQuery(text=each) for each in texts]
    usual = {"name": "m", "my_domain": "hanbit.example", "my_brand": "Hanbit", "engines": ["claude"]}
    return client.create_monitor(Monitor(queries=listed, **usual | fields))


def ended(client, run, seconds=90):
    return eventually(lambda: (now := client.get_run(run.id)).HasField("ended_at") and now, seconds)


def run(client, monitor):
    return list(client.watch_run(client.run_monitor(monitor.id).id))[-1]


def report(client, monitor, **fields):
    return client.get_report(GetReportRequest(monitor_id=monitor.id, **fields))
