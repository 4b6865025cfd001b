"""The demo works, and in its folder so does every Python example of the docs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    page.name: blocks
    for page in PAGES
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}
EXAMPLES["release 0.1.0"] = [(ROOT / "tests/python/format-1/examples.txt").read_text("utf-8")]


@pytest.fixture(scope="module")
def finished_demo(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    program("demo", "-o", folder)
    return folder


@pytest.mark.parametrize("page", sorted({"python.md", "scaling.md", *EXAMPLES}))
def test_the_examples_of_a_page_run(page, finished_demo, tmp_path):
    folder = shutil.copytree(finished_demo, tmp_path / "demo")
    (folder / "examples.py").write_text("\n".join(EXAMPLES[page]), "utf-8")
    command = [sys.executable, "-X", "utf8", "examples.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=100)
    assert done.returncode == 0, done.stderr
