"""Prints the functions and routes that SAM's own providers find in a template."""

import json
import sys

from samcli.lib.providers.api_provider import ApiProvider
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider

stacks, _ = SamLocalStackProvider.get_stacks(sys.argv[1])
functions = {
    function.name: {
        "runtime": function.runtime,
        "handler": function.handler,
        "code": function.codeuri,
        "env": function.environment["Variables"],
    }
    for function in SamFunctionProvider(stacks).get_all()
}
routes = [
    {"path": route.path, "function": route.function_name, "type": route.event_type, "payload": route.payload_format_version}
    for route in ApiProvider(stacks).api.routes
]
print(json.dumps({"functions": functions, "routes": routes}))
