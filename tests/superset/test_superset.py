"""A real Superset draws a decile chart from results.duckdb. `make test-superset` runs this."""

import json
import os
import socket
import subprocess
import time

import pytest
import requests

import upliftdb
from studies import plain


@pytest.fixture
def superset(tmp_path):
    """A call to the API of a server on loopback. Its web pages, which call outside hosts, stay shut."""
    (tmp_path / "config.py").write_text(
        "SECRET_KEY = 'a key for this test only, of 32+ letters'\nWTF_CSRF_ENABLED = False\n"
    )
    env = os.environ | {
        "SUPERSET_HOME": str(tmp_path),
        "SUPERSET_CONFIG_PATH": str(tmp_path / "config.py"),
    }
    admin = "fab create-admin --username admin --password admin --firstname a --lastname b --email admin@example.com"
    for words in ("db upgrade", admin, "init"):
        subprocess.run(
            [os.environ["SUPERSET"], *words.split()], env=env, check=True, capture_output=True
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    web = requests.Session()
    web.trust_env = False

    def call(path, body):
        response = web.post(f"http://127.0.0.1:{port}/api/v1/{path}", json=body, timeout=120)
        assert response.ok, response.text
        return response.json()

    with subprocess.Popen(
        [os.environ["SUPERSET"], "run", "-h", "127.0.0.1", "-p", str(port)], env=env
    ) as server:
        try:
            for _ in range(120):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(1)
            login = call(
                "security/login", {"username": "admin", "password": "admin", "provider": "db"}
            )
            web.headers["Authorization"] = f"Bearer {login['access_token']}"
            yield call
        finally:
            server.terminate()


def test_superset_draws_the_deciles(superset, tmp_path):
    results = upliftdb.run(plain(), tmp_path / "out")
    extra = json.dumps({"engine_params": {"connect_args": {"read_only": True}}})
    database = superset(
        "database/",
        {
            "database_name": "uplift",
            "sqlalchemy_uri": f"duckdb:///{results.database}",
            "extra": extra,
        },
    )
    dataset = superset(
        "dataset/", {"database": database["id"], "schema": "main", "table_name": "uplift__deciles"}
    )["id"]
    metric = {"expressionType": "SQL", "sqlExpression": "avg(actual_uplift)", "label": "uplift"}
    form = {"viz_type": "echarts_timeseries_bar", "x_axis": "decile", "metrics": [metric]}
    chart = {
        "slice_name": "Deciles",
        "datasource_id": dataset,
        "datasource_type": "table",
        "params": json.dumps(form),
    }
    form["slice_id"] = superset("chart/", chart | {"viz_type": form["viz_type"]})["id"]
    query = {
        "columns": ["decile"],
        "metrics": [metric],
        "filters": [{"col": "learner", "op": "==", "val": "auto"}],
    }
    drawn = superset(
        "chart/data",
        {"datasource": {"id": dataset, "type": "table"}, "queries": [query], "form_data": form},
    )
    expected = results.table("deciles").query("learner == 'auto'").set_index("decile").actual_uplift
    assert {row["decile"]: row["uplift"] for row in drawn["result"][0]["data"]} == pytest.approx(
        expected.to_dict()
    )
