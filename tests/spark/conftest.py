"""With STANDALONE=1, the tests run on a master and two worker processes, on this machine."""

import os
import socket
import subprocess
from pathlib import Path

import pyspark
import pytest


@pytest.fixture(scope="session", autouse=True)
def cluster(tmp_path_factory):
    if not os.environ.get("STANDALONE"):
        yield
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "MASTER": f"spark://127.0.0.1:{port}"}

    def start(role, *words):
        program = Path(pyspark.__file__).parent / "bin/spark-class"
        command = [program, f"org.apache.spark.deploy.{role}", "-h", "127.0.0.1", "--webui-port", 0]
        return subprocess.Popen(list(map(str, [*command, *words])), stderr=subprocess.DEVNULL)

    folders = [tmp_path_factory.mktemp("worker") for _ in range(2)]
    processes = [start("master.Master", "-p", port)]
    processes += [start("worker.Worker", "-c", 1, "-d", f, os.environ["MASTER"]) for f in folders]
    yield
    for process in processes:
        process.terminate()
    assert all(any(folder.glob("app-*/*/stderr")) for folder in folders), "A worker ran nothing."
