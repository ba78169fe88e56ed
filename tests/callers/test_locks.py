"""Lock files, with real lockers and an index of tiny packages on this machine."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import textwrap
import threading
import tomllib
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st
from uv import find_uv_bin

from ruffshift.callers.locks import contents, pins, scratch
from ruffshift.callers.locks.contents import CannotLockError
from ruffshift.callers.packages.package_changes import PackageChanges
from tests.support import NEWEST

CODE = {
    "app.py": "x = ( 1 )\n",
    "lint.sh": "black --check .\n",
    ".gitignore": ".venv\n.pdm-python\n__pypackages__\n",
}
WHEELS = [
    ("black", "1.0", ["only-for-black", "shared"]),
    ("only-for-black", "1.0", []),
    ("shared", "1.0", []),
    ("shared", "2.0", []),
    ("ruff", "0.1.0", []),
    ("ruff", NEWEST, []),
]
PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["shared==1.0"]\n[dependency-groups]\ndev = ["black"]\n'
UV_INDEX = '[[tool.uv.index]]\nurl = "INDEX"\ndefault = true\n'


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def publish(root, name, filename, content):
    folder = root / name
    folder.mkdir(exist_ok=True)
    (folder / filename).write_bytes(content)
    with open(folder / "index.html", "a") as page:
        digest = hashlib.sha256(content).hexdigest()
        page.write(f'<a href="{filename}#sha256={digest}">{filename}</a>\n')


def wheel(stem, name, version, needs):
    content = io.BytesIO()
    requires = "".join(f"Requires-Dist: {need}\n" for need in needs)
    with zipfile.ZipFile(content, "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}"
        archive.writestr(f"{stem}.dist-info/METADATA", metadata)
        archive.writestr(
            f"{stem}.dist-info/WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        )
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return content.getvalue()


def backend(mark):
    """One that leaves a mark if anything runs it."""
    return f"open({str(mark)!r}, 'w').close()\n"


BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def describes(name, mark):
    """A backend that also tells the package's metadata, so that a locker can lock it."""
    return backend(mark) + textwrap.dedent(f"""\
        import os
        def prepare_metadata_for_build_wheel(directory, config_settings=None):
            os.mkdir(directory + "/{name}-1.0.dist-info")
            with open(directory + "/{name}-1.0.dist-info/METADATA", "w") as file:
                file.write("Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n")
            return "{name}-1.0.dist-info"
        prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel
        """)


def sdist(name, code):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for filename, text in [("pyproject.toml", BUILD_SYSTEM), ("backend.py", code)]:
            member = tarfile.TarInfo(f"{name}-1.0/{filename}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


@pytest.fixture
def index(tmp_path, monkeypatch):
    root = tmp_path / "index"
    root.mkdir()
    for name, version, needs in WHEELS:
        stem = f"{name.replace('-', '_')}-{version}"
        publish(root, name, f"{stem}-py3-none-any.whl", wheel(stem, name, version, needs))
    mark = tmp_path / "built"
    publish(root, "unbuilt", "unbuilt-1.0.tar.gz", sdist("unbuilt", backend(mark)))
    publish(root, "legacy", "legacy-1.0.tar.gz", sdist("legacy", describes("legacy", mark)))

    for name in [name for name in os.environ if name.startswith(("UV_", "PIP_"))]:
        monkeypatch.delenv(name)
    for name in ("UV", "PIP", "POETRY", "PDM", "PIPENV", "PIP_TOOLS"):
        monkeypatch.setenv(f"{name}_CACHE_DIR", str(tmp_path / "cache" / name))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("POETRY_VIRTUALENVS_CREATE", "false")
    monkeypatch.setenv("PIPENV_VENV_IN_PROJECT", "1")
    monkeypatch.setenv("PDM_USE_VENV", "false")
    monkeypatch.setenv("PDM_CHECK_UPDATE", "false")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def run_locker(project, command):
    program, *arguments = command.split()
    program = find_uv_bin() if program == "uv" else shutil.which(program)
    if program is None:
        pytest.skip("its locker is not installed")
    return project.run(program, *arguments).stdout


def locked_project(project, index, files, command):
    """Locked at `shared` 1.0, though 2.0 is allowed and on offer."""
    files = {name: text.replace("INDEX", index) for name, text in files.items()}
    run_locker(project.write(CODE | files), command.replace("INDEX", index))
    return project.commit({name: text.replace("==1.0", ">=1.0") for name, text in files.items()})


def urgent(report):
    return [(t["path"], t["text"], t["paste"]) for t in report["todos"] if t["urgent"]]


LOCKERS = {
    "uv": ({"pyproject.toml": PROJECT + UV_INDEX}, "uv lock", "uv.lock"),
    "uv-pip": (
        {
            "requirements/dev.in": "--index-url INDEX\n-r base.in\nblack\n",
            "requirements/base.in": "shared==1.0\n",
        },
        "uv pip compile requirements/dev.in -o requirements/dev.txt --generate-hashes",
        "requirements/dev.txt",
    ),
    "pip-compile": (
        {"requirements-dev.in": "--index-url INDEX\nblack\nshared==1.0\n"},
        "pip-compile --strip-extras requirements-dev.in",
        "requirements-dev.txt",
    ),
    "poetry": (
        {
            "pyproject.toml": '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.11"\nshared = "==1.0"\n[tool.poetry.group.dev.dependencies]\nblack = "*"\n[[tool.poetry.source]]\nname = "own"\nurl = "INDEX"\n'
        },
        "poetry lock",
        "poetry.lock",
    ),
    "pdm": (
        {
            "pyproject.toml": PROJECT
            + '[[tool.pdm.source]]\nname = "pypi"\nurl = "INDEX"\n[tool.pdm.scripts]\npre_lock = "false"\n'
        },
        "pdm lock --skip=:all",
        "pdm.lock",
    ),
    "pipenv": (
        {
            "Pipfile": '[[source]]\nname = "own"\nurl = "INDEX"\nverify_ssl = false\n[packages]\nshared = "==1.0"\n[dev-packages]\nblack = "*"\n'
        },
        "pipenv lock",
        "Pipfile.lock",
    ),
}


@pytest.mark.parametrize("locker", LOCKERS)
def test_the_lock_follows_in_the_config_commit(project, index, locker):
    files, command, lock = LOCKERS[locker]
    report = locked_project(project, index, files, command).migrate()
    assert urgent(report) == []
    text = project.git("show", f"{report['commits']['config']}:{lock}")
    assert "black" not in text
    assert NEWEST in text
    assert "shared" in text
    assert not any(newer in text for newer in ("shared-2.0", "==2.0"))


@pytest.mark.parametrize("locker", LOCKERS)
def test_no_package_is_built(project, index, tmp_path, locker):
    files, command, lock = LOCKERS[locker]
    locked_project(project, index, files, command)
    manifest = next(iter(files))
    text = project.read(manifest).replace('"black"', '"black", "unbuilt"')
    text = text.replace('black = "*"', 'black = "*"\nunbuilt = "*"').replace(
        "black\n", "black\nunbuilt\n"
    )
    before = project.commit({manifest: text}).read(lock)
    listed = [todo[0] for todo in urgent(project.migrate())]
    assert not (tmp_path / "built").exists()
    if not lock.endswith(".txt"):  # the others can tell that they were out of date already
        assert listed == [lock]
        assert project.read(lock) == before


POETRY = """\
[tool.poetry]
package-mode = false
[tool.poetry.dependencies]
python = "^3.11"
shared = {version = "==1.0", markers = "sys_platform != 'win32'"}
legacy = "*"
[tool.poetry.group.dev.dependencies]
black = "*"
[[tool.poetry.source]]
name = "own"
url = "INDEX"
"""
WITH_EXTRAS = """\
[project]
name = "app"
version = "1"
requires-python = ">=3.11"
dependencies = ["shared==1.0", "legacy"]
[project.optional-dependencies]
dev = ["black"]
[dependency-groups]
lint = ["black"]
all = [{include-group = "lint"}]
"""
NEEDS_A_BUILD = {
    "uv": (
        WITH_EXTRAS + UV_INDEX + '[tool.uv.workspace]\nmembers = ["lib"]\n',
        "uv lock",
        "uv.lock",
    ),
    "poetry": (POETRY, "poetry lock", "poetry.lock"),
    "poetry-extras": (
        WITH_EXTRAS + POETRY[POETRY.index("[[") :],
        "poetry lock",
        "poetry.lock",
    ),
    "pipenv": (
        LOCKERS["pipenv"][0]["Pipfile"].replace("[dev-", 'Legacy = "*"\n[dev-') + 'legacy = "*"\n',
        "pipenv lock",
        "Pipfile.lock",
    ),
}


@pytest.mark.parametrize("case", NEEDS_A_BUILD)
def test_ruff_is_locked_alone_if_a_dependency_needs_a_build(project, index, tmp_path, case):
    manifest, command, lock = NEEDS_A_BUILD[case]
    if case == "poetry-extras" and "version 1." in run_locker(project, "poetry --version"):
        pytest.skip("Poetry 1 does not read [project]")
    name = "Pipfile" if case == "pipenv" else "pyproject.toml"
    files = {
        name: manifest.replace("INDEX", index),
        "lib/pyproject.toml": '[project]\nname = "lib"\ndynamic = ["version"]\n' + BUILD_SYSTEM,
        "lib/backend.py": describes("lib", os.devnull),
    }
    run_locker(project.write(CODE | files), command)
    project.commit({lock: project.read(lock).replace("\n", "\r\n")})
    (tmp_path / "built").unlink()
    shutil.rmtree(tmp_path / "cache")

    assert urgent(project.migrate()) == []
    assert not (tmp_path / "built").exists()
    merged = (project.path / lock).read_bytes().decode()
    assert merged.count("\n") == merged.count("\r\n")
    if case == "pipenv":
        run_locker(project, "pipenv verify")
        assert json.loads(merged)["develop"]["ruff"]["version"] == f"=={NEWEST}"
    else:
        # With builds allowed, and from nothing, the locker writes the same file.
        (project.path / lock).unlink()
        run_locker(project, command)
        assert merged.replace("\r\n", "\n") == project.read(lock)


@pytest.mark.parametrize(
    "command",
    [
        "uv pip compile requirements-dev.in -o requirements-dev.txt --generate-hashes",
        "uv pip compile requirements-dev.in -o requirements-dev.txt --annotation-style=line",
        "pip-compile --strip-extras requirements-dev.in",
    ],
)
def test_ruff_is_compiled_alone_if_a_dependency_needs_a_build(project, index, tmp_path, command):
    files = {
        "requirements-dev.in": "--index-url INDEX\n-r base.in\n-c limits.txt\nblack\n",
        "base.in": "legacy\nshared\n",
        "limits.txt": "only-for-black<2\nshared<2\n",
    }
    locked_project(project, index, files, command)
    (tmp_path / "built").unlink()
    shutil.rmtree(tmp_path / "cache")
    assert urgent(project.migrate()) == []
    assert not (tmp_path / "built").exists()
    merged = project.read("requirements-dev.txt")
    assert "black" not in merged
    run_locker(project, command)
    assert merged.split() == project.read("requirements-dev.txt").split()


def test_poetry_needs_neither_the_projects_python_nor_its_own_old_version(project, index):
    manifest = POETRY.replace("INDEX", index).replace("^3.11", "^3.99")
    own = tomllib.loads(manifest)["tool"]["poetry"]
    hashed = {key: own.get(key) for key in ("dependencies", "source", "extras", "dev-dependencies")}
    content = json.dumps(hashed | {"group": own["group"]}, sort_keys=True)
    lock = ""
    for name in ("black", "legacy", "shared"):
        lock += f'[[package]]\nname = "{name}"\nversion = "1.0"\noptional = false\n'
        lock += 'python-versions = "*"\nfiles = []\n\n[package.source]\ntype = "legacy"\n'
        lock += f'url = "{index}"\nreference = "own"\n\n'
    lock += '[metadata]\nlock-version = "2.0"\npython-versions = "^3.99"\n'
    lock += f'content-hash = "{hashlib.sha256(content.encode()).hexdigest()}"\n'
    project.commit(CODE | {"pyproject.toml": manifest, "poetry.lock": lock})
    run_locker(project, "poetry check --lock")
    assert urgent(project.migrate()) == []
    run_locker(project, "poetry check --lock")
    packages = tomllib.loads(project.read("poetry.lock"))["package"]
    assert [package["name"] for package in packages] == ["legacy", "ruff", "shared"]
    assert "groups" not in packages[1]


def test_a_workspace_is_locked_without_running_its_code(project, index, tmp_path):
    root = (
        PROJECT.replace('"black"', '"ruff==0.1.0"')
        + UV_INDEX
        + '[tool.uv.workspace]\nmembers = ["lib"]\n'
    )
    member = PROJECT.replace('"app"', '"lib"') + BUILD_SYSTEM
    files = {
        "pyproject.toml": root,
        "lib/pyproject.toml": member,
        "lib/backend.py": backend(tmp_path / "built"),
    }
    locked_project(project, index, files, "uv lock")
    project.commit(
        {
            "pyproject.toml": project.read("pyproject.toml").replace("ruff==", "ruff>="),
            "lib/pyproject.toml": member.replace('version = "1"', 'dynamic = ["version"]'),
            "uv.lock": project.read("uv.lock").replace('"lib"\nversion = "1"', '"lib"'),
        }
    )
    before = project.snapshot()
    assert f'+version = "{NEWEST}"' in project.ruffshift("migrate", "--diff", expect=None).stdout
    assert project.snapshot() == before
    assert urgent(project.migrate()) == []
    assert 'name = "lib"\nsource = { editable = "lib" }' in project.read("uv.lock")
    assert '"0.1.0"' not in project.read("uv.lock")
    assert not (tmp_path / "built").exists()


def test_a_mirror_and_its_password_stay_out(project, index, monkeypatch):
    before = locked_project(
        project, index, {"pyproject.toml": PROJECT}, "uv lock --default-index INDEX"
    ).read("uv.lock")
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.replace("127.0.0.1", "me:secret@localhost"))
    monkeypatch.setenv("NO_PROXY", "localhost")
    report = project.migrate()
    reason = "is out of date, and locking here would change where packages come from"
    assert urgent(report) == [("uv.lock", reason, "uv lock")]
    assert project.read("uv.lock") == before
    assert "secret" not in str(report)


def test_only_a_lock_that_covers_the_edit_is_stale(project):
    files = {
        "pyproject.toml": '[tool.hatch.envs.lint]\ndependencies = ["black"]\n',
        "poetry.lock": "not read\n",
        "svc/pyproject.toml": '[tool.poetry.dev-dependencies]\nblack = "*"\n',
        "svc/poetry.lock": '[metadata]\nlock-version = "2.0"\n',
        "requirements-dev.in": "black\n",
        "requirements-dev.txt": "# autogenerated by\n#    pip-compile --pip-args=x requirements-dev.in\nblack==1\n",
    }
    assert [(todo[0], todo[2]) for todo in urgent(project.commit(CODE | files).migrate())] == [
        ("svc/poetry.lock", "(cd svc && poetry lock --no-update)"),
        ("requirements-dev.txt", "pip-compile --pip-args=x requirements-dev.in"),
    ]


def compiled_text(asked, needs):
    """What pip-compile writes for those requirements."""
    found = list(asked)
    for name in found:
        found += [needed for user, needed in needs if user == name and needed not in found]
    text = ""
    for name in sorted(found):
        users = ["-r dev.in"] if name in asked else []
        users += sorted(user for user, needed in needs if needed == name and user in found)
        separator = "\n    #   " if len(users) > 1 else " "
        text += f"{name}==1\n    # via{separator}{separator.join(users)}\n"
    return text


NAMES = st.sampled_from(["a", "b", "black", "isort", "y", "z"])


@given(st.sets(NAMES), st.sets(st.tuples(NAMES, NAMES)), st.sampled_from(["\n", "\r\n"]))
def test_merged_pins_are_those_that_a_full_run_gives(asked, needs, newline):
    old = compiled_text(asked | {"black"}, needs).replace("\n", newline)
    new = pins.swapped(old, compiled_text({"ruff"}, []), ["black", "isort"])
    expected = compiled_text(asked - {"black", "isort"} | {"ruff"}, needs)
    assert pins.merged(old, new) == expected.replace("\n", newline)


def lock_of(packages, form="2.1"):
    text = f'[metadata]\nlock-version = "{form}"\n'
    for package in packages.split(", "):
        name, version, *needs = package.split()
        text += f'[[package]]\nname = "{name}"\nversion = "{version}"\ndependencies = {needs}\n'
    return contents.read(text)


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (lock_of("ruff 9, b 1, c 2 b"), "also move c"),
        (lock_of("ruff 9, b 1, c 1 b, d 1"), "also add d"),
        (lock_of("ruff 9, c 1"), "also remove b"),
        (lock_of("ruff 9, b 1"), "also remove c"),
        (lock_of("ruff 8, b 1, c 1 b"), "did not choose ruff 9"),
        (lock_of("ruff 9, b 1, c 1 b", "3"), "its format"),
    ],
)
def test_any_other_change_is_refused(new, reason):
    old = lock_of("black 1 a b, a 1, b 1, c 1 b")
    with pytest.raises(CannotLockError, match=reason):
        contents.require_only_the_swap(old, new, PackageChanges("9", ["black"]))


@pytest.mark.skipif(not shutil.which("sleep"), reason="needs sleep")
def test_a_locker_that_hangs_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "TIMEOUT", 0.1)
    with pytest.raises(CannotLockError, match="took over"):
        scratch.Copy(None, str(tmp_path)).run("", ["sleep", "60"])
