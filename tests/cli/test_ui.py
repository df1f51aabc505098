import re
import socket
import subprocess
from urllib.request import ProxyHandler, build_opener

import psutil


def test_the_ui_serves_this_projects_runs_on_loopback_until_it_is_stopped(workspace):
    workspace.run("dataset=moons", "reference=none")
    (run,) = workspace.mlflow_runs()
    command = ["svmlab", "ui", "--no-browser"]
    with subprocess.Popen(command, cwd=workspace.root / "conf", stdout=subprocess.PIPE) as ui:
        try:
            address, page = re.search(r"(http://.*)/#(.*)", ui.stdout.readline().decode()).groups()
            plot = f"{address}/get-artifact?run_uuid={run.info.run_id}&path=plots/confusion.png"
            with build_opener(ProxyHandler({})).open(plot) as response:
                assert response.read().startswith(b"\x89PNG")
            servers = psutil.Process(ui.pid).children(recursive=True)
            arguments = [word for server in servers for word in server.cmdline()]
            hosts = {c.laddr.ip for p in servers for c in p.net_connections() if not c.raddr}
        finally:
            ui.terminate()
    assert page.startswith(f"/experiments/{run.info.experiment_id}/runs")
    assert hosts == {"127.0.0.1"}
    assert not [word for word in arguments if "sqlite:" in word]  # a URI may hold a password
    assert ui.returncode == 0
    assert not [server for server in servers if server.is_running()]


def test_a_port_that_is_taken_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = workspace.svmlab("ui", "--port", port, check=False)
    assert outcome.status == 1
    assert f"Port {port} is taken" in outcome.err
