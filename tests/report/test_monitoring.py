import json
import re
import shlex
import socket
import subprocess
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import duckdb
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.report.pages import HEADER, job, published
from tests.support import NEWEST, ROOT, queried, refusal, require, run

MANUAL = (ROOT / "docs/monitoring.md").read_text()
CAPTURE = NEWEST / "sacct-raw.txt.zst"


def value(path, name, **labels):
    samples = (sample for family in text_string_to_metric_families(path.read_text()) for sample in family.samples)
    return sum(s.value for s in samples if s.name == f"tresaudit_{name}" and labels.items() <= s.labels.items())


@pytest.fixture
def metrics(write, tmp_path):
    """Of three GPUs held for two hours, one of them by a job whose step has three."""
    path = tmp_path / "tresaudit.prom"
    records = write("1.psv", HEADER + job(1, step_gpus=3) + job(2, gpus=2).replace("node=1", "gres/mps=5,node=1"))
    events = """NodeName|TimeStart|TimeEnd|State|TRES
        |2025-01-01T00:00:00|Unknown||cpu=16,gres/gpu=8
        n1|2025-03-01T11:00:00|Unknown|DRAIN|cpu=8,gres/gpu=4"""
    published(records, store=tmp_path / "store", metrics=path, sacctmgr=[write("events", events)])
    return path


def test_the_figures_are_the_audits(metrics):
    assert value(metrics, "findings", cluster="lab", check="step-exceeds-job", severity="error") == 1
    assert value(metrics, "at_stake_tres_seconds", tres="gres/gpu") == 4 * 3600
    assert value(metrics, "allocated_tres_seconds", tres="gres/gpu") == 6 * 3600
    assert abs(value(metrics, "last_success_timestamp_seconds") - time.time()) < 600
    assert metrics.stat().st_mode & 0o777 == 0o644
    assert not re.search("alice|physics|train", metrics.read_text())
    assert set(re.findall(r"# TYPE (\w+)", metrics.read_text())) == set(re.findall(r"`(tresaudit_\w+)`", MANUAL))


def test_promtool_accepts_them(tmp_path):
    require("promtool")
    published(CAPTURE, metrics=tmp_path / "m.prom")
    subprocess.run(["promtool", "check", "metrics"], input=(tmp_path / "m.prom").read_bytes(), check=True)


def test_a_finding_is_new_once_even_if_a_daytime_audit_found_it(metrics, write, tmp_path):
    store, records = tmp_path / "store", write("2.psv", HEADER + job(3, step_gpus=2) + job(4, step_gpus=2))
    assert value(metrics, "new_findings") == 1
    published(records, store=store)
    for new in 2, 0:
        published(records, store=store, metrics=metrics)
        assert (value(metrics, "new_findings"), value(metrics, "findings", severity="error")) == (new, 3)


def test_a_failed_run_leaves_them(metrics, tmp_path):
    before = metrics.read_bytes()
    refusal("audit", "--sacct", "--store", tmp_path / "store", "--metrics", metrics)
    assert metrics.read_bytes() == before


def test_the_alerts_fire_when_they_should_and_only_then(write):
    require("promtool")
    rules = ROOT / "reports/alerts.yml"
    names = re.findall(r"alert: (\w+)", rules.read_text())

    def case(at, firing, errors=0, warnings=0, scraped=True):
        series = {
            "tresaudit_last_success_timestamp_seconds": 0,
            'tresaudit_new_findings{severity="error"}': errors,
            'tresaudit_new_findings{severity="warning"}': warnings,
        }
        expected = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing]
        expression = 'count by (alertname) (ALERTS{alertstate="firing"})'
        return {
            "interval": "1m",
            "input_series": [{"series": name, "values": f"{n}+0x2000"} for name, n in series.items() if scraped],
            "promql_expr_test": [{"expr": expression, "eval_time": at, "exp_samples": expected}],
        }

    cases = [
        case("25h", []),
        case("1h", ["TresauditNewErrors"], errors=2),
        case("1h", ["TresauditNewWarnings"], warnings=1),
        case("27h", ["TresauditStale"]),
        case("30m", [], scraped=False),
        case("2h", ["TresauditAbsent"], scraped=False),
    ]
    assert all(name in json.dumps(cases) and name in MANUAL for name in names)
    tests = write("tests.yml", json.dumps({"rule_files": [str(rules)], "tests": cases}))
    subprocess.run(["promtool", "test", "rules", tests], check=True)


@pytest.fixture
def prometheus(metrics, write, tmp_path):
    """Evaluates PromQL in a real Prometheus that has scraped the metrics."""
    require("prometheus")

    class Exporter(SimpleHTTPRequestHandler):
        extensions_map = {".prom": "text/plain; version=0.0.4"}

    exporter = HTTPServer(("127.0.0.1", 0), partial(Exporter, directory=tmp_path))
    threading.Thread(target=exporter.serve_forever, daemon=True).start()
    target = {"targets": [f"127.0.0.1:{exporter.server_port}"]}
    scrape = {
        "job_name": "node",
        "scrape_interval": "1s",
        "metrics_path": f"/{metrics.name}",
        "static_configs": [target],
    }
    config = write("prometheus.yml", json.dumps({"scrape_configs": [scrape]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    options = [f"--config.file={config}", f"--storage.tsdb.path={tmp_path / 'tsdb'}", f"--web.listen-address={address}"]
    server = subprocess.Popen(["prometheus", *options])

    def ask(expression):
        url = f"http://{address}/api/v1/query?{urlencode({'query': expression})}"
        with build_opener(ProxyHandler({})).open(url) as reply:
            return [float(result["value"][1]) for result in json.load(reply)["data"]["result"]]

    try:
        for _ in range(300):
            with suppress(OSError):
                if ask("tresaudit_build_info"):
                    break
            time.sleep(0.2)
        yield ask
    finally:
        server.terminate()
        server.wait()
        exporter.shutdown()
        exporter.server_close()


def test_every_panel_has_data_in_prometheus(prometheus):
    panels = json.loads((ROOT / "reports/grafana.json").read_text())["panels"]
    shown = {
        p["title"]: prometheus(target["expr"].replace("$instance", ".*")) for p in panels for target in p["targets"]
    }
    assert all(shown.values()), shown
    assert (shown["New errors"], shown["Open errors"], shown["GPU-hours at stake"]) == ([1], [1], [4])
    assert sorted(shown["Occupancy"]) == pytest.approx([3 / 8, 8 / 16], rel=1e-3)
    assert (shown["Out of service"], shown["Waits"]) == (pytest.approx([1 / 4] * 2, rel=1e-3), [0])
    assert shown["GPU-hours a day"] == [pytest.approx(3 * 24, rel=1e-3)]


def test_the_recipes_agree_with_query(tmp_path):
    store = tmp_path / "store"
    published(CAPTURE, store=store)
    results = []
    for language, code in re.findall(r"```(python|sql)\n(.*?)```", MANUAL, re.DOTALL):
        code, names = code.replace("/var/lib/tresaudit", str(store)), {}
        if language == "python":
            exec(code, names)
        results.append(names["result"].to_dict() if names else dict(duckdb.connect().execute(code).fetchall()))
    questions = [
        "select account, sum(gpus * elapsed_s) / 3600 from jobs group by all",
        "select check_id, count(*) from findings where severity = 'error' group by all",
        """select account, sum(count * elapsed_s) / 3600 from tres join jobs using (run_id, account)
        where name = 'gres/gpu' and type = 'a100' and side = 'alloc' and step is null group by all""",
    ]
    assert all(results)
    assert results == [pytest.approx(dict(queried(sql, store=store))) for sql in questions]


@pytest.mark.parametrize("example", ["tresaudit.cron", "tresaudit.service"])
def test_the_examples_command_runs(example, write, tmp_path):
    line = re.search(r"tresaudit (audit .*)", (ROOT / "docs/examples" / example).read_text())[1]
    (tmp_path / "prometheus/node-exporter").mkdir(parents=True)
    done = run(*shlex.split(line.replace("/var/lib", str(tmp_path))), write("1.psv", HEADER + job(1)))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert value(tmp_path / "prometheus/node-exporter/tresaudit.prom", "records", kind="jobs") == 1
