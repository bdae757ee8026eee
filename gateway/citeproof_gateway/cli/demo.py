"""`citeproof demo`: a first analysis with nothing to type."""

from rich.console import Group
from rich.rule import Rule
from rich.text import Text

from citeproof_gateway import examples
from citeproof_gateway.cli import terminal
from citeproof_gateway.cli.analyses import View, run_analysis
from citeproof_gateway.cli.connection import connect

_MADE_UP = "Made-up example: no engine gave these answers, the companies do not exist, and no URL is opened"
_NEXT = """\
Next, with your own question (in a checkout, first: . .venv/bin/activate):
  citeproof analyze "QUESTION" --domain YOUR.SITE --brand NAME --answer chatgpt=pasted.md   # needs no key
  citeproof analyze "QUESTION" --domain YOUR.SITE --brand NAME                              # asks the engines
  citeproof doctor                                                                          # says which keys to set"""


def run_demo(made_up: bool, server: str) -> int:
    console, exit_code = terminal.console(), 0
    with connect(server) as client:
        engines = [] if made_up else client.diagnose().default_engines
        title = f"Live: asking {', '.join(engines)}, which costs a few cents each" if engines else _MADE_UP
        for request in [examples.live()] if engines else examples.made_up():
            console.print(Group(Rule(style="dim"), Text(title, "yellow"), ""))
            exit_code = max(exit_code, View().present(run_analysis(client, request)))
            console.print()
    console.print(_NEXT, soft_wrap=True)
    return exit_code
