"""A docstring keeps its layout only where its reader would see the change."""

import pytest

from ruffshift.reformat.data_docstrings import DataDocstrings

TOOL = '''\
"""Module.
    more
"""
from base import Base, command

def go():
    """Function.
          more
        """

@command("x")
def hooked():
    """Decorated.
          more
        """

class Job(Base):
    """Class.
          more
        """

    def do_it(self):
        """Method.
              more
            """
'''


@pytest.mark.parametrize(
    ("own", "other", "kept"),
    [
        ("", "", ""),
        ("print(__doc__)", "", "Module"),
        ("print(globals()['__doc__'])", "", "Module"),
        ("", "from tool import __doc__ as usage", "Module"),
        ("", "class Base(type):\n  def __new__(m, n, b, ns): HELP[n] = ns.get('__doc__')", "Class"),
        ("", "class Top:\n  def usage(self): return self.__doc__\nclass Base(Top): ...", "Class"),
        ("", "class Job:\n  def usage(self): return self.__doc__", ""),
        ("job = Job()\nprint(job.__doc__)", "", "Class"),
        ("docopt()", "", "Module"),
        ("print(sys.modules[__name__].__doc__)", "", "Module"),
        ("Parser(usage=__doc__)", "", "Module"),
        ("Parser(description=__doc__, formatter_class=RawTextHelpFormatter)", "", "Module"),
        ("Parser(description=__doc__)", "", ""),
        ("print(__doc__.splitlines()[0])", "", ""),
        ("print(go.__doc__.format(1))", "", "Function"),
        ("print(inspect.getdoc(go), cleandoc(go.__doc__ or ''))", "", ""),
        ("assert go.__doc__ and 'more' in go.__doc__", "", ""),
        ("other.__doc__ = go.__doc__ + 'x'", "", ""),
        ("other.__doc__ = 'x'; print(go.__doc__)", "", "Function"),
        ("other.__doc__ = 'x'\nprint(go.__doc__)", "", "Function"),
        ("other.__doc__ = 'x'\rprint(go.__doc__)", "", "Function"),
        ("INFO = dict(\n    __doc__ = __doc__\n)", "", "Module"),
        ("for each in (go, Job): print(each.__doc__)", "", "Function Class"),
        ("class Shell(Cmd): pass", "", "Method"),
        ("", "import tool\nprint(tool.__doc__)", "Module"),
        ("", "from tool import go as run\nassert run.__doc__ == 'x'", "Function"),
        ("", "from tool import Job\nprint(Job.do_it.__doc__)", "Method"),
        ("", "def go(): pass\nprint(go.__doc__)", ""),
        ("", "def command(n):\n  def wrap(f): HELP[n] = f.__doc__\n  return wrap", "Decorated"),
        ("", "def command(f):\n  text = f.__doc__\n  f.__doc__ = text + 'x'", ""),
        ("", "class Base:\n  def usage(self): return self.__doc__", "Class"),
    ],
)
def test_who_reads_it_decides(tree_of, formatted, own, other, kept):
    before = f"{TOOL}{own}\n"
    tree = tree_of({"tool.py": before, "base.py": other})
    harms = DataDocstrings(tree).harms("tool.py", before, formatted(before))
    assert [before[offset + 3 :].partition(".")[0] for offset, _ in harms] == kept.split()


def test_a_name_that_is_imported_from_elsewhere_is_another_definition(tree_of, formatted):
    for source, is_read in {"def go(): pass": False, "from tool import go": True}.items():
        files = {"tool.py": TOOL, "api.py": source, "a.py": "from api import go\nprint(go.__doc__)"}
        harms = DataDocstrings(tree_of(files)).harms("tool.py", TOOL, formatted(TOOL))
        assert any(harms) == is_read


def test_a_rewrap_is_seen_by_more_readers_than_the_formatter_is(tree_of):
    before = '"""One two\nthree."""\n'
    after = '"""One\ntwo three."""\n'
    docstrings = DataDocstrings(tree_of({}))
    for reader, is_seen in {
        "cleandoc(__doc__)": True,
        "Parser(description=__doc__)": False,
    }.items():
        assert any(docstrings.harms("a.py", before + reader, after + reader)) == is_seen
