"""Run as a script to start the capture process, whatever the package is called and wherever its wheels are."""

import json
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def main() -> None:
    # Standard input keeps the token out of the process list.
    orders = json.load(sys.stdin)
    sys.path[:] = orders["path"]
    spec = spec_from_file_location("facecap_addon", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = module_from_spec(spec)
    import_module(f"{spec.name}.capture.process").main(orders["port"], orders["token"])


if __name__ == "__main__":
    main()
