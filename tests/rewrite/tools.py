"""Running the rewrites on text, with the real ruff."""

from pathlib import Path

from ruffshift.config.reading import disk_reader
from ruffshift.config.ruff_config import RuffConfigs
from ruffshift.obtain import installed
from ruffshift.rewrite.long_lines.shorten import LongFile, shorten
from ruffshift.rewrite.ternaries.fit import fit_files
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source

FIXTURES = Path(__file__).parents[2] / "fixtures"


class Project:
    def __init__(self, root, settings=""):
        (root / "ruff.toml").write_text(settings)
        self.root = str(root)
        self.config = RuffConfigs(disk_reader(self.root)).governing("a.py")

    def fit_all(self, texts, style="auto"):
        layout = LineWidth.of(self.config)
        return fit_files(installed(), self.root, [(Source(t), layout) for t in texts], style)

    def fit(self, text, style="auto"):
        return self.fit_all([text], style)[0]

    def long_file(self, text, rows=None):
        rows = rows or [finding.row for finding in self.check(text, "--select=E501")]
        return LongFile("a.py", text, rows, LineWidth.of(self.config))

    def shorten(self, text, rows=None):
        return shorten(installed(), self.root, [self.long_file(text, rows)])[0]

    def check(self, text, *options):
        return installed().check_text(self.root, "a.py", text.encode(), *options)

    def codes(self, text, *options):
        return {finding.code for finding in self.check(text, *options)}

    def format(self, text):
        return installed().format_text(self.root, "a.py", text)
