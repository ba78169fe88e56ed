from ruffshift.config.arguments import Arguments
from ruffshift.legacy.black import BLACK
from ruffshift.legacy.discover import discover
from ruffshift.legacy.invocation import Calls, Invocation
from ruffshift.obtain import installed
from ruffshift.workspace.tree import Checkout


def test_a_plain_command_line_gives_the_settings_and_the_files(project):
    files = dict.fromkeys(["src/a.py", "src/a.pyi", "src/build/b.py", "vendor/c.py"], "")
    tree = Checkout(str(project.write(files).path), files)
    arguments = Arguments(["-l", "120", "src"], BLACK.switches, BLACK.aliases)
    calls = Calls([Invocation("black", arguments, "Makefile", "the format target")])
    (use,) = discover(tree, calls, files, installed())
    assert (use.equivalent.width, use.files) == (120, {"src/a.py", "src/a.pyi"})
    assert (use.takes("src/new.py"), use.takes("new.py")) == (True, False)
    assert use.settings.origins["line_length"] == "Makefile"
