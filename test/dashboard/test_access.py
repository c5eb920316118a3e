import socket

import pytest

from visual_memory_ros.dashboard.access import TOKEN_VARIABLE, Access
from visual_memory_ros.dashboard.address import free_port, url
from visual_memory_ros.dashboard.errors import DashboardError
from visual_memory_ros.dashboard.parameters import DashboardParameters


@pytest.mark.parametrize(
    "reach",
    [
        {"address": "0.0.0.0"},
        {"address": "::"},
        {"address": "192.0.2.1"},
        {"allowed_hosts": ("proxy.example",)},
    ],
    ids=str,
)
def test_reaching_beyond_loopback_needs_a_token(reach):
    with pytest.raises(DashboardError, match=TOKEN_VARIABLE):
        Access(DashboardParameters(**reach), {TOKEN_VARIABLE: " "})


@pytest.mark.parametrize("address", ["", "robot.example"])
def test_the_address_is_never_a_name(address):
    with pytest.raises(DashboardError, match="must be an IP address"):
        Access(DashboardParameters(address=address), {})


def test_a_short_token_is_refused_without_being_quoted():
    with pytest.raises(DashboardError, match="16 to") as refusal:
        Access(DashboardParameters(), {TOKEN_VARIABLE: "secret"})
    assert "secret" not in str(refusal.value)


def test_a_token_file_must_exist_be_private_and_hold_a_token(tmp_path):
    file = tmp_path / "token"
    parameters = DashboardParameters(token_file=str(file))
    with pytest.raises(DashboardError, match="no token file"):
        Access(parameters, {})
    file.write_text("\n")
    file.chmod(0o644)
    with pytest.raises(DashboardError, match="chmod 600"):
        Access(parameters, {})
    file.chmod(0o600)
    with pytest.raises(DashboardError, match="16 to"):
        Access(parameters, {})


def test_a_taken_port_is_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert free_port(port) != port
    assert free_port(port) == port


def test_a_url_can_be_typed_into_a_browser():
    assert url("::1", 80) == "http://[::1]:80/"
    assert url("0.0.0.0", 80) == f"http://{socket.gethostname()}:80/"
