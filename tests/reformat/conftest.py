import pytest

from ruffshift.obtain import obtain
from ruffshift.reformat.pipeline import reformat
from ruffshift.reformat.policy import Policy
from ruffshift.reformat.proof import prove
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Checkout, Overlay
from tests.support import NEWEST, OLDEST


@pytest.fixture(scope="session", params=[OLDEST, NEWEST])
def pipeline(request):
    """Takes a file's text through the pipeline, and checks what must hold for any result."""
    binary = obtain(request.param)

    def run(text, select=("E", "F", "I", "N", "B"), width=60, beside=(), path="m.py", **policy):
        config = f"line-length = {width}\ntarget-version = 'py311'\nlint.select = {list(select)}\n"
        files = {"ruff.toml": config.encode(), path: text.encode(), **dict(beside)}
        with Sandbox.open(Overlay(Checkout("project", ()), files)) as sandbox:
            sandbox.load(files)
            result = reformat(sandbox, binary, [path], Policy(**policy))
            assert not prove(result.histories).changed
            assert result.left_alone or binary.format_complaint(sandbox.root, [path]) is None
            return sandbox.text(path), result

    return run
