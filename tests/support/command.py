import signal
import sys

import pytest

from qgptables.cli.app import main


def run(capsys, *arguments):
    """Run the command line in this process, and return its exit status and all that it printed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["qgptables", *map(str, arguments)])
        patch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as exit_info:
            main()
    printed = capsys.readouterr()
    return exit_info.value.code, printed.out + printed.err
