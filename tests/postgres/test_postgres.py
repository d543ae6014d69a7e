"""The exported query on a real PostgreSQL server. `make test-postgres` runs this."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import psycopg
import pytest
from psycopg import sql

from deployed import assert_same_list, exported

TYPES = {"b": "boolean", "i": "bigint", "f": "double precision"}


@pytest.fixture(scope="module")
def server():
    """Debian keeps the programs off the path, and they refuse to run as root."""
    places = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), os.environ["PATH"]]
    if not (initdb := shutil.which("initdb", path=os.pathsep.join(places))):
        pytest.skip("These tests need PostgreSQL's initdb.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(*words):
            subprocess.run(words, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        control = Path(initdb).with_name("pg_ctl"), "-D", "data"
        run(initdb, "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        run(*control, "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "-l", "log", "start")
        try:
            with psycopg.connect(host="127.0.0.1", port=port, user="test", dbname="postgres") as db:
                yield db
        finally:
            run(*control, "-m", "immediate", "stop")


def test_postgres_gives_the_list_that_uplift_score_does(awkward, server):
    rows = pd.read_parquet(awkward.folder / "new.parquet")
    kinds = {name: TYPES.get(rows[name].dtype.kind, "text") for name in rows}
    columns = [
        sql.SQL("{} {}").format(sql.Identifier(name), sql.SQL(kind))
        for name, kind in (kinds | {"Last Order": "date"}).items()
    ]
    server.execute(sql.SQL("create table customers ({})").format(sql.SQL(", ").join(columns)))
    with server.cursor().copy("copy customers from stdin") as copy:
        for row in rows.astype(object).where(rows.notna(), None).itertuples(index=False):
            copy.write_row(row)
    result = server.execute(exported(awkward, "postgres").encode())
    found = pd.DataFrame(result.fetchall(), columns=[each.name for each in result.description])
    assert_same_list(found, pd.read_parquet(awkward.folder / "scored.parquet"))
