"""Plans a query through tufa's C API. Usage: from_python.py PATH/TO/libtufa.so"""

import ctypes
import json
import sys
from typing import Any

tufa = ctypes.CDLL(sys.argv[1])
tufa.tufa_create.restype = ctypes.c_void_p


def call(name: str, planner: ctypes.c_void_p, *texts: str) -> Any:
    function = getattr(tufa, name)
    function.restype = ctypes.c_void_p  # Not c_char_p, which would lose the pointer that has to be freed.
    pointer = function(planner, *(text.encode() for text in texts))
    answer = json.loads(ctypes.string_at(pointer)) if pointer else {}
    tufa.tufa_free(ctypes.c_void_p(pointer))
    if "error" in answer:
        raise ValueError(answer["error"]["message"])
    return answer


def main() -> None:
    planner = ctypes.c_void_p(tufa.tufa_create())
    try:
        call("tufa_add_catalog", planner, "CREATE TABLE visits (day DATE, user_id BIGINT)")
        call("tufa_configure", planner, "use.approximate.function", "true")
        plan = call("tufa_plan_json", planner, "SELECT day, COUNT(DISTINCT user_id) FROM visits GROUP BY day")
        print(len(plan["stages"]), "stages, approximate:", plan["approximateFunctionApplied"])
    finally:
        tufa.tufa_destroy(planner)


if __name__ == "__main__":
    main()
