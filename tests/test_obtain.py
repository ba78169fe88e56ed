"""The pinned ruff is found on the machine, or comes from the user's index, with no network."""

import base64
import http.server
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest

from ruffshift.model import UserError
from ruffshift.obtain import installed, obtain, pip_settings
from ruffshift.paths import write_under
from tests.support import OLDEST, Project
from tests.wheels import WHEEL, write_wheel

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the layouts here are those of POSIX")

REAL = obtain(OLDEST).binary
SERVED = f"#!/bin/sh\necho ruff {OLDEST}\n"
LOGIN = "team:s3cret"


@pytest.fixture
def home(tmp_path, project, index, monkeypatch):
    """A machine with git and no ruff, whose pip may use no index."""
    home = tmp_path / "home"
    (home / "bin").mkdir(parents=True)
    (home / "bin/git").symlink_to(shutil.which("git"))
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "XDG_", "PREK_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    variables = {"HOME": home, "PATH": home / "bin", "XDG_CONFIG_DIRS": home / "etc"}
    # As a proxy, the index below refuses everything, so no test can reach a public one.
    variables |= {"HTTPS_PROXY": index.removesuffix("/simple"), "UV_HTTP_RETRIES": 0}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    Project(home).write({"etc/pip/pip.conf": "[global]\nno-index = yes\n"})
    monkeypatch.chdir(project.path)
    return home


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """A folder with a wheel whose program only says its version."""
    folder = tmp_path_factory.mktemp("wheels")
    write_wheel(folder, SERVED)
    return folder


@pytest.fixture(scope="module")
def index(wheels):
    """The URL of a private index on this machine, with its password."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if (
                self.headers["Authorization"]
                != f"Basic {base64.b64encode(LOGIN.encode()).decode()}"
            ):
                return self.send_error(401)
            body = f'<a href="{WHEEL}">{WHEEL}</a>'.encode()
            if self.path.endswith(".whl"):
                body = (wheels / WHEEL).read_bytes()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://{LOGIN}@127.0.0.1:{server.server_port}/simple"
        server.shutdown()


def install_in(environment):
    (environment / f"lib/python3.9/site-packages/ruff-{OLDEST}.dist-info").mkdir(parents=True)
    (environment / "bin").mkdir(exist_ok=True)
    return shutil.copy(REAL, environment / "bin/ruff")


def refusal(version=OLDEST):
    with pytest.raises(UserError) as caught:
        obtain(version)
    return str(caught.value)


def is_served():
    return Path(obtain(OLDEST).binary).read_text() == SERVED


@pytest.mark.parametrize(
    ("environment", "variable", "value"),
    [
        (".cache/pre-commit/repoab/py_env-python3", None, None),
        ("x/pre-commit/repoab/py_env-python3.9", "XDG_CACHE_HOME", "x"),
        ("pc/clone/ab/py_env-python3", "PRE_COMMIT_HOME", "pc"),
        (".cache/prek/hooks/python-ab", None, None),
        ("[p]/hooks/python-ab", "PREK_HOME", "[p]"),
        ("active", "VIRTUAL_ENV", "active"),
        (".", None, None),  # on PATH
        ("../project/.venv", None, None),
    ],
)
def test_it_is_found_on_the_machine(home, monkeypatch, environment, variable, value):
    if variable:
        monkeypatch.setenv(variable, str(home / value))
    binary = install_in(home / environment)
    assert os.path.samefile(obtain(OLDEST).binary, binary)
    assert "not on this machine" in refusal("0.11.1")


@pytest.mark.parametrize("how", ["committed", "a link", "a submodule", "other case", "no git"])
def test_a_ruff_that_the_repository_supplies_is_not_run(home, project, monkeypatch, how):
    venv = project.path / ".venv"
    monkeypatch.setenv("PATH", f"{venv}/bin:.venv/bin", prepend=os.pathsep)
    if how == "a link":
        (home / "elsewhere").mkdir()
        venv.symlink_to(home / "elsewhere")
    install_in(venv)
    if how == "a submodule":
        project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},.venv")
    elif how == "other case":
        project.write({".VENV/note": ""}).git("add", ".VENV")
    elif how == "no git":
        shutil.rmtree(project.path / ".git")
    else:
        project.git("add", ".venv")
    assert "not on this machine" in refusal()


def test_a_shim_is_passed_over(home):
    os.chmod(write_under(str(home), "bin/ruff", SERVED.encode()), 0o755)
    assert "`no-index`" in refusal()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".config/pip/pip.conf", "[global]\nno-index = no\nindex-url = URL\n"),
        (".pip/pip.conf", "\ufeff[install]\r\nno_index: 0\r\nIndex_Url: URL\r\n"),
        ("etc/pip/pip.conf", "[global]\nindex-url = /gone\nextra-index-url =\n /lost\n URL\n"),
        (".config/uv/uv.toml", '[[index]]\nurl = "URL"\ndefault = true\n'),
        ("../project/uv.toml", 'required-version = "==0.1"\n[pip]\nindex-url = "URL"\n'),
        ("../project/pyproject.toml", '[tool.uv]\nindex-url = "URL"\ncache-dir = "here"\n'),
        ("../project/pyproject.toml", '[tool.uv]\nsources.ruff.index = "a"\nindex = [{name = "a", url = "URL", explicit = true}]\n'),
    ],
)  # fmt: skip
def test_it_comes_from_the_index_in_a_config(home, project, index, path, text):
    Project(home).write({path: text.replace("URL", index).encode()})
    before = project.snapshot()
    assert is_served()
    assert project.snapshot() == before


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "UV_DEFAULT_INDEX"])
def test_it_comes_once_from_the_index_in_a_variable(home, index, monkeypatch, variable):
    if variable == "PIP_INDEX_URL":
        monkeypatch.setenv("PIP_NO_INDEX", "0")
    monkeypatch.setenv(variable, index)
    assert is_served()
    monkeypatch.setenv(variable, "/gone")
    assert is_served()


def test_pips_settings_override_each_other_as_in_pip(home, project, monkeypatch):
    def config(name):
        return f"[global]\nindex-url = /{name}\n"

    def agrees(name):
        shown = project.run(sys.executable, "-m", "pip", "install", "--help", expect=None).stdout
        assert not shown or f"/{name})" in shown  # pip is not in every environment
        return pip_settings.read()["index-url"] == f"/{name}"

    Project(home).write({".pip/pip.conf": config("old"), ".config/pip/pip.conf": config("new")})
    assert agrees("new")
    Project(home).write({"c": config("chosen"), "etc/pip/pip.conf": "[install]\nindex-url = /all"})
    monkeypatch.setenv("PIP_CONFIG_FILE", str(home / "c"))
    assert agrees("all")


def test_a_projects_wheels_serve_it_alone_unless_they_are_committed(home, project, wheels):
    shutil.copytree(wheels, project.path / "wheels")
    project.commit({"uv.toml": 'no-index = true\nfind-links = ["wheels"]\n'})
    assert "uv's settings" in refusal()
    project.git("rm", "-r", "--cached", "wheels")
    assert is_served()
    with pytest.raises(UserError):
        obtain(OLDEST, str(Project.create(home / "other").path))


def test_it_is_obtained_again_when_its_link_has_gone(home, wheels, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    monkeypatch.setenv("UV_LINK_MODE", "symlink")
    binary = Path(obtain(OLDEST).binary)
    assert not binary.is_symlink()
    binary.unlink()
    binary.symlink_to(home / "cleaned")
    assert is_served()


def test_so_is_the_one_in_ruffshifts_own_environment(home, wheels, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    monkeypatch.setattr(sys, "prefix", str(home / "own"))
    binary = Path(install_in(home / "own"))
    binary.unlink()
    binary.symlink_to(home / "cleaned")
    assert Path(installed.__wrapped__().binary).read_text() == SERVED


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("etc/pip/pip.conf", "[global]\nindex-url = URL", "401"),
        ("etc/pip/pip.conf", "[global]\nindex-url = URL/hunter2?key=hunter2", "401"),
        ("etc/pip/pip.conf", "index-url = URL", "pip.conf: is not a valid config"),
        ("etc/pip/pip.conf", "[global]\nindex-url = team:hunter2@packages/simple", "packages/simple"),
        ("../project/uv.toml", 'index-url = "team:hunter2@packages/simple"', "uv's settings"),
        ("../project/uv.toml", 'index-url = "URL"', "401"),
        ("../project/uv.toml", 'index-url = "URL"\nindex-strategy = "no"', "unknown variant"),
        ("../project/uv.toml", 'index-url = "http://team:a hunter2/@127.0.0.1:x"', "invalid port"),
        ("../project/uv.toml", 'index = 3', "invalid type"),
        (".cache/ruffshift", "", "XDG_CACHE_HOME"),
    ],
)  # fmt: skip
def test_an_error_names_the_cause_and_no_password(home, index, path, text, cause):
    files = {path: text.replace("URL", index.replace("s3cret", "hunter2"))}
    Project(home).write({".pip/pip.conf": "[global]\nfind-links = /gone\n"} | files)
    message = refusal()
    assert cause in message
    assert "hunter2" not in message
    assert "public index" not in message


def test_a_version_that_the_index_lacks_is_named(home, index, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", index)
    assert "no version of ruff==0.11.99" in refusal("0.11.99")
