"""With loopback as the only network, strace sees each attempt, also one that fails quietly."""

import os
import re
import shutil
import subprocess

import pytest

PORT = "5055"
SCRIPT = f"""
ip link set lo up
echo "nameserver 127.0.0.1" > ../resolv.conf  # so that looking up a name is seen too
mount --bind ../resolv.conf /etc/resolv.conf
svmlab run dataset=file dataset.path=rows.csv
run=$(ls outputs/artifacts | grep -v models)
svmlab predict "$run" rows.csv -o predicted.csv
dvc repro
mkfifo ../address
svmlab ui --no-browser --port {PORT} > ../address &
trap "kill $!; wait" EXIT
exec 3< ../address
read line <&3
python -c "
from urllib.request import urlopen
for page in '', 'ajax-api/2.0/mlflow/runs/get?run_id=$run':
    urlopen('http://127.0.0.1:{PORT}/' + page).read()
"
"""


def test_no_command_tries_an_outside_connection(workspace, isolated, tmp_path):
    if not (shutil.which("strace") and shutil.which("ip")):
        pytest.skip("needs strace and ip")
    rows = [f"{i % 7},{i % 5},{'ab'[i % 7 > 3]}" for i in range(60)]
    (workspace.root / "rows.csv").write_text("\n".join(["u,v,label", *rows]))
    workspace.edit("conf/config.yaml", "dataset: synthetic", "dataset: moons")
    workspace.commit()
    # MLflow and DVC keep quiet by themselves when they see pytest's or CI's variables.
    kept = ("PATH", "PYTHONPATH", "NUMBA_CACHE_DIR", "DVC_SITE_CACHE_DIR")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    trace = tmp_path / "trace"
    command = ["strace", "--follow-forks", "--seccomp-bpf", f"--output={trace}"]
    command += ["--trace=connect,sendto,sendmsg,sendmmsg", *isolated, SCRIPT]
    subprocess.run(command, cwd=workspace.root, env=environment | {"HOME": tmp_path}, check=True)

    addresses = re.findall(r'AF_INET6?, \w+=htons\((\d+)\).*?"(.*?)"', trace.read_text())
    assert set(addresses) == {(PORT, "127.0.0.1")}  # our own calls to the UI, which show it looks
    assert len((workspace.root / "predicted.csv").read_text().splitlines()) == 61
    assert [run.info.status for run in workspace.mlflow_runs()] == ["FINISHED"] * 2
