import re
import tomllib
from datetime import date

import msgspec
import pytest

from tests.support import DATA, NEWEST, audited, described, refusal, run
from tresaudit.site.config import Config, load_config
from tresaudit.site.inventory import Inventory, Node, Partition
from tresaudit.site.selectors import Selectors
from tresaudit.tasks.init import config_text, find_cluster

PAWSEY = DATA / "26.05-pawsey"


def text_for(capture):
    return config_text(find_cluster(described(capture)[1::2]), date.today())


def uncommented(text):
    return re.sub(r"(?m)^#(?=\S)", "", text)


@pytest.mark.parametrize("capture", [NEWEST, PAWSEY])
def test_the_file_changes_nothing_as_written_and_works_with_every_key_in_use(write, capture):
    text = text_for(capture)
    assert load_config(write("as-written.toml", text)) == Config()
    write("checks/.keep", "")
    config = write("in-use.toml", uncommented(text))
    result = audited(capture / "sacct-text.psv", config=config, scontrol=described(capture)[1::2])
    statuses = {check["check_id"]: check["status"] for check in result["checks"]}
    assert statuses["step-number-gap"] == "skipped"
    assert statuses["policy-not-applied"] == "passed"


def test_every_setting_is_shown():
    shown = tomllib.loads(uncommented(text_for(PAWSEY)))
    assert set(shown) == set(Config.__struct_fields__)
    for field in msgspec.inspect.type_info(Config).fields:
        table = shown[field.name][-1] if isinstance(shown[field.name], list) else shown[field.name]
        if isinstance(table, dict):
            keys = {each.encode_name for each in getattr(field.type, "item_type", field.type).fields}
            assert set(table) == keys - set(Selectors.__struct_fields__ if field.name in ("waiver", "adjust") else ())


def test_gpu_partitions_get_a_policy_to_start_from(write):
    policies = load_config(write("config.toml", uncommented(text_for(PAWSEY)))).policy
    assert [(p.partitions, p.mem_per_gpu) for p in policies[:-1]] == [(("gpu",), "default"), (("gpu-dev",), "default")]


def test_untracked_gres_are_named_and_odd_names_stay_text(write):
    name = 'a"\n[limits]{x}'
    nodes = {"n1": Node({"gres/gpu": 2, "gres/gpu:h100": 2}, cpus=8)}
    inventory = Inventory(name, None, nodes, {name: Partition(("n1",))}, {"AccountingStorageTRES": "cpu,gres/gpu"})
    text = config_text(inventory, date.today())
    assert "in no record: gres/gpu:h100\n" in text
    assert load_config(write("config.toml", text)) == Config()
    assert len(load_config(write("config.toml", uncommented(text))).policy) == 2


def test_a_file_is_replaced_only_with_force(write, tmp_path):
    path = write("tresaudit.toml", "mine")
    assert "--force" in refusal("init", tmp_path)
    assert path.read_text() == "mine"
    done = run("init", path, "--force")
    assert done.returncode == 0
    assert "describe no cluster" in done.stderr
    assert load_config(path) == Config()
