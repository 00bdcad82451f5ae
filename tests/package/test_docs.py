"""The manual says what the code does."""

import re
import shlex

import pytest

import stablehlo_fast as sf
from harness.command import command
from harness.samples import ROOT
from stablehlo_fast import _cli, _core
from stablehlo_fast._passes.options import TABLES, options_of
from stablehlo_fast._passes.steps import default_of


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def options_table():
    rows = ["| Option | Default | Effect | Taken by |", "| --- | --- | --- | --- |"]
    owners = {}
    for owner in TABLES:
        for option in options_of(owner).values():
            owners.setdefault(option, []).append(owner)
    for option, names in sorted(owners.items()):
        default = "none" if option.kind == "folder" else f"`{str(default_of(option)).lower()}`"
        choices = f" One of `{'`, `'.join(option.choices)}`." if option.choices else ""
        rows.append(
            f"| `{option.name}` | {default} | {option.help}{choices} | `{'`, `'.join(names)}` |"
        )
    return "\n".join(rows)


def test_options_table(request):
    text = page("docs/passes.md")
    fresh = re.sub(r"(?s)(options_table -->).*?(<!-- End)", rf"\1\n\n{options_table()}\n\n\2", text)
    if request.config.getoption("--update"):
        (ROOT / "docs/passes.md").write_text(fresh, encoding="utf-8")
    assert page("docs/passes.md") == fresh


def test_every_pass_is_listed_with_its_steps():
    pipeline = [each.name for each in _core.propagation_pipeline(False)]
    for each in _core.all_passes():
        steps = [str(step) for step, name in enumerate(pipeline, 1) if name == each.name]
        row = f"| `{each.name}` | {', '.join(steps)} |".replace("  ", " ")
        assert row in page("docs/passes.md")


def test_every_limit_is_listed_with_its_default():
    for name, default in sf.Limits()._asdict().items():
        assert f"| `{name}` | {default:,} |" in page("docs/formats.md")


@pytest.mark.parametrize("name", _cli.COMMANDS)
def test_every_command_has_help_and_a_section(name):
    assert f"stablehlo-fast {name}" in _cli.command_parser(name).format_help()
    assert f"\n## {name}\n" in page("docs/commands.md")


def test_the_readme_propagates_its_example():
    arguments = re.search(r"bin/stablehlo-fast (propagate [^`]*)", page("README.md"))[1]
    done = command(*shlex.split(arguments), cwd=ROOT)
    assert done.returncode == 0
    # The second weight has no annotation.
    sharded = '%arg1: tensor<4096x1024xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"model"}, {}]>}'
    assert sharded in done.stdout


def test_the_readme_python_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"(?s)## From Python.*?```python\n(.*?)```", page("README.md"))[1], {})
    assert "sdy.sharding_per_value" in capsys.readouterr().out


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", page("README.md")))
    assert linked == {path.name for path in (ROOT / "docs").glob("*.md")} - {"index.md"}


def test_the_two_copies_of_the_version_agree():
    assert f'\nversion = "{sf.__version__}"\n' in page("pyproject.toml")


def test_every_public_name_resolves_and_is_typed():
    source = page("python/stablehlo_fast/__init__.py")
    for name in sf.__all__:
        assert getattr(sf, name).__doc__, name
        assert f"import {name} as {name}" in source
