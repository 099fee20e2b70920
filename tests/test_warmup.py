import json
import subprocess
import sys

SCRIPT = """
import json, sys
from numba.core.dispatcher import Dispatcher
from kernellab.warmup import warm_up

warm_up()
modules = [module for name, module in sys.modules.items() if name.startswith("kernellab")]
compiled = {f for module in modules for f in vars(module).values() if isinstance(f, Dispatcher)}
# A function that another compiled function calls is cached inside that one.
inner = {name for f in compiled for name in f.py_func.__code__.co_names}
cold = [f.__name__ for f in compiled if not f.signatures and f.__name__ not in inner]
print(json.dumps([len(compiled), cold, sorted({"matplotlib", "ipywidgets"} & set(sys.modules))]))
"""


def test_warming_up_reaches_every_compiled_function_and_loads_no_graphics():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True)
    found, cold, graphics = json.loads(run.stdout)
    assert found > 10
    assert cold == []
    assert graphics == []
