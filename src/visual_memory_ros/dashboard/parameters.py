"""The dashboard's settings. The token is not one: anyone on the graph can read a parameter."""

from dataclasses import dataclass

from visual_memory_ros.parameters import parameter


@dataclass(frozen=True)
class DashboardParameters:
    address: str = parameter(
        "127.0.0.1", "The IP address to listen on; any but a loopback address needs a token."
    )
    port: int = parameter(8420, "The TCP port of the page.", low=1, high=65535)
    allowed_hosts: tuple[str, ...] = parameter(
        (), "Further names or addresses under which browsers reach the page; needs a token."
    )
    token_file: str = parameter(
        "", "A private file that holds the token; empty for `$VISUAL_MEMORY_DASHBOARD_TOKEN`."
    )
