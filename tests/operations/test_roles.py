"""What a viewer's token can and can't do."""

import grpc
import pytest

import citeproof
from citeproof import Client, ExportReportRequest, GetReportRequest
from citeproof.gateway.v1.monitor_service_pb2 import ExportWrongFactsRequest
from citeproof_common.public_api import SERVICES
from tests.support import monitors
from tests.support.processes import run_command

# Written apart from the gateway's own list, by what the RPCs' names promise.
READING_VERBS = ("Get", "List", "Watch", "Export", "Estimate", "Read", "Search", "Diagnose")


@pytest.fixture
def tokens(operate):
    return operate("token", "create"), operate("token", "create", "--role", "viewer")


def test_a_viewer_is_refused_every_rpc_that_does_not_only_read(tokens, serve):
    server = serve()
    _, viewer = tokens
    refused, expected = set(), set()
    with grpc.insecure_channel(server.address) as channel:
        for method in (method for service in SERVICES for method in service.methods):
            path = f"/{method.containing_service.full_name}/{method.name}"
            call = channel.unary_stream(path)(b"", metadata=[("authorization", f"Bearer {viewer}")])
            try:
                list(call)
            except grpc.RpcError as error:
                if error.code() == grpc.StatusCode.PERMISSION_DENIED:
                    refused.add(method.name)
            if not method.name.startswith(READING_VERBS):
                expected.add(method.name)
    assert refused == expected >= {"DeleteMonitor", "AnalyzeStream", "PullModels"}


def test_a_viewer_reads_a_report_and_changes_nothing(tokens, serve, web, operate, tmp_path):
    web.script("claude", monitors.CITED)
    server = serve()
    with Client(server.address, token=tokens[0]) as editor, Client(server.address, token=tokens[1]) as viewer:
        monitor = monitors.create(editor, webhook_url=web.script("/hooks/s3cret", "{}"))
        monitors.run(editor, monitor)
        assert "s3cret" in editor.get_monitor(monitor.id).webhook_url
        assert "s3cret" not in str(
            [viewer.get_monitor(monitor.id), *viewer.list_monitors(), *viewer.list_runs(monitor.id)]
        )
        assert monitors.report(viewer, monitor).answers == 1
        inspecting = GetReportRequest(monitor_id=monitor.id, inspect_pages=True)
        for call in (
            lambda: viewer.delete_monitor(monitor.id),
            lambda: viewer.get_report(inspecting),
            lambda: viewer.export_report(ExportReportRequest(report=inspecting)),
            lambda: viewer.export_wrong_facts(ExportWrongFactsRequest(report=inspecting)),
        ):
            with pytest.raises(citeproof.PermissionDenied, match="can only read"):
                call()
        assert editor.get_monitor(monitor.id).id == monitor.id
    command = ("analyze", "q", "--server", server.address)
    refused = run_command(tmp_path, *command, settings={"CITEPROOF_TOKEN": tokens[1]})
    assert (refused.returncode, "can only read" in refused.stderr) == (2, True)
    assert [row.split()[2] for row in operate("token", "list").splitlines()[-2:]] == ["editor", "viewer"]
