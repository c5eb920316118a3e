import pytest


def pytest_pycollect_makemodule():
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    pytest.importorskip("visual_memory_ros.msg", reason="the ROS interfaces are not built")


@pytest.fixture(scope="module")
def ros_home(tmp_path_factory):
    """A folder that is `$ROS_HOME`, while the module's tests have a ROS domain to themselves."""
    from nodes.graphs import own_domain

    folder = tmp_path_factory.mktemp("ros_home")
    with own_domain(folder):
        yield folder
