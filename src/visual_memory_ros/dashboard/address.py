"""Where the page is."""

import socket
from ipaddress import ip_address

from visual_memory_ros.dashboard.parameters import DashboardParameters


def url(address: str, port: int) -> str:
    ip = ip_address(address)
    host = socket.gethostname() if ip.is_unspecified else f"[{ip}]" if ip.version == 6 else ip
    return f"http://{host}:{port}/"


def free_port(wanted: int = DashboardParameters.port) -> int:
    """A port on loopback that nobody listens on: `wanted`, if that is one."""
    try:
        probe = socket.create_server((DashboardParameters.address, wanted))
    except OSError:
        probe = socket.create_server((DashboardParameters.address, 0))
    with probe:
        return int(probe.getsockname()[1])
